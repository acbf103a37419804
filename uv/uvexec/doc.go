// Package uvexec is Node's child_process: it runs other programs.
//
// [Run] captures what a program prints. [Spawn] returns a [Child], whose standard
// input and output are streams. Both take a [Cmd], from [Command] or [Shell].
// Arguments reach the program as they are: only Shell involves a shell.
package uvexec
