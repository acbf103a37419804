package handles

// #include "uv.h"
import "C"

import (
	"cmp"
	"math"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/native"
	"github.com/go-libuv/libuv/internal/uverr"
)

// ProcessOptions is a uv_process_options_t.
type ProcessOptions struct {
	// File is the program. Without a slash it is looked up in the PATH of Env.
	File string
	// Args includes the program's name, as in [os/exec.Cmd]. If empty, it is File.
	Args []string
	// Env has entries like "KEY=value". If nil, it is this process's environment.
	Env []string
	// Dir is the working directory. If empty, it is this process's.
	Dir string
	// Stdio has the child's descriptors, from 0 up. Missing ones among the first
	// three are /dev/null.
	Stdio []Stdio
	// UID and GID, if not nil, are the user and group that the child runs as.
	UID, GID *int
	Flags    ProcessFlags
}

// ProcessFlags is a set of uv_process_flags.
type ProcessFlags uint

// The flags of a process. All but ProcessDetached matter only on Windows.
const (
	// ProcessDetached makes the child the leader of a new session.
	ProcessDetached          ProcessFlags = C.UV_PROCESS_DETACHED
	ProcessVerbatimArguments ProcessFlags = C.UV_PROCESS_WINDOWS_VERBATIM_ARGUMENTS
	ProcessHide              ProcessFlags = C.UV_PROCESS_WINDOWS_HIDE
	ProcessHideConsole       ProcessFlags = C.UV_PROCESS_WINDOWS_HIDE_CONSOLE
	ProcessHideGUI           ProcessFlags = C.UV_PROCESS_WINDOWS_HIDE_GUI
	// ProcessExactFileName needs libuv 1.48.
	ProcessExactFileName ProcessFlags = 1 << 7

	olderProcessFlags = ProcessDetached | ProcessVerbatimArguments | ProcessHide | ProcessHideConsole | ProcessHideGUI
)

func (o *ProcessOptions) convert(op string, memory *native.Strings) (*C.uv_process_options_t, error) {
	if o.File == "" { // which newer releases would look for, and find PATH's folders
		return nil, uverr.Err(op, "", libuv.ENOENT)
	}
	if len(o.Args) == 0 {
		o.Args = []string{o.File}
	}
	if o.Env == nil {
		o.Env = os.Environ() // C's could change under the fork
	}
	if err := cmp.Or(
		native.CheckText(op, o.File, o.Dir), native.CheckText(op, o.Args...), native.CheckText(op, o.Env...),
		checkFlags(op, o.Flags, olderProcessFlags, ProcessExactFileName, 48),
		checkID(op, o.UID), checkID(op, o.GID),
		o.checkForSystem(op),
	); err != nil {
		return nil, err
	}
	converted := (*C.uv_process_options_t)(memory.Zeroed(C.sizeof_uv_process_options_t))
	*converted = C.uv_process_options_t{
		exit_cb: C.uv_exit_cb(C.gouv_on_exit),
		file:    (*C.char)(memory.Add(o.File)),
		args:    (**C.char)(memory.AddList(o.Args)),
		env:     (**C.char)(memory.AddList(o.Env)),
		flags:   C.uint(o.Flags),

		stdio_count: C.int(len(o.Stdio)),
		stdio:       (*C.uv_stdio_container_t)(memory.Zeroed(len(o.Stdio) * C.sizeof_uv_stdio_container_t)),
	}
	if o.Dir != "" {
		converted.cwd = (*C.char)(memory.Add(o.Dir))
	}
	if o.UID != nil {
		converted.uid, converted.flags = C.uv_uid_t(*o.UID), converted.flags|C.UV_PROCESS_SETUID
	}
	if o.GID != nil {
		converted.gid, converted.flags = C.uv_gid_t(*o.GID), converted.flags|C.UV_PROCESS_SETGID
	}
	return converted, nil
}

// checkID refuses a user or group id that would wrap around in C, perhaps to root's.
func checkID(op string, id *int) error {
	if id != nil && uint64(*id) >= math.MaxUint32 {
		return uverr.Refuse(op, errOutOfRange)
	}
	return nil
}
