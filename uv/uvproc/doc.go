// Package uvproc is what Node has on its process object: signals, and standard
// input, output and error.
package uvproc
