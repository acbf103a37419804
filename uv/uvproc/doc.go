// Package uvproc is what Node has on its process object: listeners for signals, and
// standard input, output and error as streams.
//
// Each loop has one [Stdin], one [Stdout] and one [Stderr], made on first use from
// those of package os. Closing one closes the stream, and not the process's descriptor.
package uvproc
