package uvexec

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

const (
	// DefaultMaxOutput is how many bytes [Run] keeps of each output by default.
	DefaultMaxOutput = 1 << 20
	// DefaultKillDelay is how long a child that is being stopped has to exit by default.
	DefaultKillDelay = 2 * time.Second
)

var (
	errNoName        = errors.New("the command has no name")
	errInputNotPiped = errors.New("the command has both Input and a Stdin")
	errNegative      = errors.New("the command has a negative KillDelay or MaxOutput")
)

// A Cmd describes a child process. It can be used any number of times.
type Cmd struct {
	// Name is the program. Without a slash it is looked up in the PATH of Env.
	Name string
	// Args do not include the program's name.
	Args []string
	// Env has entries like "KEY=value", of which the last for each key counts. If nil,
	// it is this process's environment.
	Env []string
	// Dir is the working directory. If empty, it is this process's.
	Dir string
	// UID and GID, if not nil, are the user and group that the child runs as.
	UID, GID *int
	// Detached makes the child the leader of a new session. The terminal's Ctrl-C does
	// not reach it, and stopping it also signals the processes that it has started.
	Detached bool

	// Stdin, Stdout and Stderr are pipes to this process by default.
	Stdin, Stdout, Stderr Stdio
	// ExtraFiles are the child's descriptors from 3 up. The caller still owns them.
	ExtraFiles []syscall.Conn
	// Input, if not nil, is all of the child's standard input.
	Input []byte
	// MaxOutput is the most that [Run] keeps of Stdout, and of Stderr. A child that
	// prints more is stopped. Zero is [DefaultMaxOutput].
	MaxOutput int

	// Timeout, if not zero, stops a child that has not closed by then.
	Timeout time.Duration
	// StopSignal is what a child is stopped with. If nil, it is SIGTERM.
	StopSignal os.Signal
	// KillDelay is how long after StopSignal it gets SIGKILL. Zero is [DefaultKillDelay].
	KillDelay time.Duration

	verbatim bool // Args are quoted already, for cmd.exe
	refusal  error
}

// Command returns the [Cmd] that runs a program with these arguments.
func Command(name string, args ...string) Cmd { return Cmd{Name: name, Args: args} }

func (c *Cmd) options(op string) (handles.ProcessOptions, error) {
	options := handles.ProcessOptions{
		File: c.Name, Args: append([]string{c.Name}, c.Args...), Dir: c.Dir, UID: c.UID, GID: c.GID,
		// A program would otherwise find the first entry for a key, and a stale PWD.
		Env: (&exec.Cmd{Env: c.Env, Dir: c.Dir}).Environ(),
	}
	if c.Detached {
		options.Flags = handles.ProcessDetached
	}
	if c.verbatim {
		options.Flags |= handles.ProcessVerbatimArguments
	}
	switch {
	case c.refusal != nil:
		return options, c.refusal
	case c.Name == "":
		return options, uverr.Refuse(op, errNoName)
	case c.Input != nil && c.Stdin.kind != piped:
		return options, uverr.Refuse(op, errInputNotPiped)
	case c.KillDelay < 0 || c.MaxOutput < 0:
		return options, uverr.Refuse(op, errNegative)
	}
	return options, native.CheckText(op, c.Env...)
}
