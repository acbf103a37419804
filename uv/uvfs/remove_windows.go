package uvfs

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// removeTree leaves it to package os to name each entry relative to its open folder.
// libuv has no calls for that.
func removeTree(_ context.Context, name string) error {
	err := os.RemoveAll(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError("remove", failure.Path, fromSystem(failure.Err))
	}
	return err
}
