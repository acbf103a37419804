// Uvjs runs a CommonJS script on package uvjs, and exits with the status that Node would:
//
//	uvjs SCRIPT.js [ARGUMENT...]
//
// It is no sandbox. The script has the environment, require, fs/promises and fetch, and
// they reach whatever the user can.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/jsfetch"
	"github.com/go-libuv/libuv/uv/uvjs/jsfs"
)

const usage = "usage: uvjs SCRIPT.js [ARGUMENT...]"

// statusBadArgument is Node's.
const statusBadArgument = 9

func main() { os.Exit(command(os.Args[1:])) }

func command(args []string) (status int) {
	switch {
	case len(args) == 0:
		fmt.Fprintln(os.Stderr, usage)
		return statusBadArgument
	case args[0] == "-h" || args[0] == "--help":
		fmt.Println(usage)
		return 0
	case strings.HasPrefix(args[0], "-"):
		fmt.Fprintf(os.Stderr, "uvjs: unknown option %s\n%s\n", args[0], usage)
		return statusBadArgument
	}
	err := run(args[0], args[1:])
	if err == nil {
		return 0
	}
	exit, exited := errors.AsType[*uvjs.ExitError](err)
	if !exited {
		fmt.Fprintln(os.Stderr, "uvjs:", err)
		return 1
	}
	if exit.Err != nil {
		fmt.Fprintln(os.Stderr, exit.Err)
	}
	return exit.Code
}

func run(name string, args []string) error {
	script, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	if err := checkScript(script); err != nil {
		return fmt.Errorf("cannot run %s: %w", name, err)
	}
	volume := filepath.VolumeName(script)
	return uvjs.Run(func(r *uvjs.Runtime) error {
		_, err := r.RunFile(filepath.ToSlash(script[len(volume):]))
		return err
	},
		uvjs.WithArgs(append([]string{os.Args[0], script}, args...)...),
		uvjs.WithEnv(os.Environ()),
		uvjs.WithModuleFS(os.DirFS(volume+string(filepath.Separator))),
		jsfs.Everything(),
		jsfetch.Grant(jsfetch.Config{}),
	)
}

// checkScript names the causes for which require would say only that it finds no module.
func checkScript(script string) error {
	info, err := os.Stat(script)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder; name the script in it")
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	}
	return nil
}
