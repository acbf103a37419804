// Package console is the C that standard I/O needs beyond libuv's handles: a write
// that keeps its place among those of package os, and a terminal's way back from raw
// mode when a signal ends the process.
package console
