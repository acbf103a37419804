// Package jsfs grants the scripts of package uvjs the modules "fs/promises" and "fs".
//
// They have readFile, writeFile, appendFile, copyFile, stat, lstat, access, readdir, mkdir,
// rename, unlink, rmdir and rm, with promises or callbacks, and with Node's error codes. An
// option that is lacking, such as readdir's recursive, is refused. A recursive mkdir does not say
// which folder it made first, and a callback also gets the error for a wrong argument.
//
// [Folder] and [ReadOnly] confine a script. It sees their files as the root, "/", which is also
// its working directory. Paths are cleaned as by [path.Clean], and one that leads out is refused
// with EACCES.
package jsfs

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvjs"
)

var (
	//go:embed promises.js
	promisesSource string
	//go:embed fs.js
	callbacksSource string

	promises  = uvjs.Module{Name: "fs/promises", Load: uvjs.Script("uvjs:fs/promises", promisesSource, nil)}
	callbacks = uvjs.Module{Name: "fs", Load: uvjs.Script("uvjs:fs", callbacksSource, nil)}
)

// Everything lets a script read and change every file that the process can, through
// package uvfs.
func Everything() uvjs.Option {
	return grant(func(r *uvjs.Runtime) disk { return wholeDisk{r.Loop()} })
}

// Folder lets a script read and change what is below root. No symbolic link leads out.
// Close root when its runtimes have ended.
func Folder(root *os.Root) uvjs.Option {
	if root == nil {
		return refuse("jsfs.Folder: nil root")
	}
	return confine(root.FS(), root)
}

// ReadOnly lets a script read files, whose methods are called off the loop. A change is
// refused with EROFS. For a folder use [os.Root.FS], since [os.DirFS] follows symbolic
// links to anywhere.
func ReadOnly(files fs.FS) uvjs.Option {
	if files == nil {
		return refuse("jsfs.ReadOnly: nil file system")
	}
	return confine(files, nil)
}

func confine(files fs.FS, root *os.Root) uvjs.Option {
	return grant(func(r *uvjs.Runtime) disk { return folder{r.Context(), uv.NewLane(r.Loop()), files, root} })
}

func grant(diskOf func(*uvjs.Runtime) disk) uvjs.Option {
	native := uvjs.Exports(func(r *uvjs.Runtime) map[string]any { return bindings(r, diskOf(r)) })
	return uvjs.WithModule(promises, callbacks, uvjs.Module{Name: "internal/fs", Load: native})
}

func refuse(reason string) uvjs.Option {
	return uvjs.WithSetUp(func(*uvjs.Runtime) error { return errors.New(reason) })
}
