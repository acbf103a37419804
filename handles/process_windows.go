package handles

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/go-libuv/libuv/internal/uverr"
)

var errBatchFile = errors.New("cmd.exe would take a batch file's arguments for commands; quote them yourself, and set ProcessVerbatimArguments")

// checkForSystem refuses a batch file, as Node does.
func (o *ProcessOptions) checkForSystem(op string) error {
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(o.File, ". "))) // Windows drops those
	if (extension == ".bat" || extension == ".cmd") && o.Flags&ProcessVerbatimArguments == 0 {
		return uverr.At(uverr.Refuse(op, errBatchFile), o.File)
	}
	return nil
}

// subscribeToExits has nothing to do, as libuv waits for the child itself.
func subscribeToExits(int) {}

// reap has nothing to do, as a child leaves no zombie.
func reap(int) {}
