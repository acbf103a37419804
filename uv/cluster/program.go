package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// startPath is found before main can change the directory, PATH or os.Args.
var startPath = findStartPath()

// findStartPath returns the absolute path that the program was started by, or nothing if
// that is not known. Unlike [os.Executable] it keeps the links on the way, which a
// deployment may point at another release.
func findStartPath() string {
	if len(os.Args) == 0 {
		return ""
	}
	path, _ := exec.LookPath(os.Args[0]) // one in a relative entry of PATH comes with an error
	if !filepath.IsAbs(path) {
		dir, _ := os.Getwd()
		path = dir + string(filepath.Separator) + path // filepath.Join would misread ".." after a link
	}
	// A parent can pass any name as the first argument.
	executable, _ := os.Executable()
	named, errNamed := os.Stat(path)
	running, errRunning := os.Stat(executable)
	if errNamed != nil || errRunning != nil || !os.SameFile(named, running) {
		return ""
	}
	return strings.Clone(path) // setting the process's title overwrites os.Args
}

// ownProgram is the default of [Config.Program].
func ownProgram() (string, error) {
	if startPath != "" {
		return startPath, nil
	}
	return os.Executable()
}
