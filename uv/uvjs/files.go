package uvjs

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/go-libuv/libuv/internal/uverr"
)

const filesModule = "internal/files"

var (
	errNilFS   = errors.New("nil file system")
	errNoFiles = errors.New("the runtime has no files; see WithModuleFS")
	errNotText = errors.New("the file is not UTF-8 text, or UTF-16 with a byte order mark")

	loadFiles = fromLib("files", func(r *Runtime) map[string]any {
		return map[string]any{"isBuiltin": r.isBuiltin, "requireBuiltin": r.require}
	})
)

// WithModuleFS lets require load CommonJS and JSON files from fsys, as Node does: by a
// relative or absolute path, or from a folder named node_modules. To the script fsys is
// the root, "/". Neither a path nor a symbolic link leads out of it.
//
// As in Node, the loop waits while a file is read.
func WithModuleFS(fsys fs.FS) Option {
	files := moduleFS{fsys}
	disk := Module{Name: "internal/module_fs", Load: Exports(func(r *Runtime) map[string]any {
		return map[string]any{
			"find": files.find,
			"read": func(name string) string {
				text, err := files.read(name)
				r.rethrow(err)
				return text
			},
			"compile": r.compileFile,
		}
	})}
	return func(c *config) {
		c.modules = append(c.modules, disk, Module{Name: filesModule, Load: loadFiles})
		// It goes first, so that the host's own set-up can use require.
		c.setUps = append([]func(*Runtime) error{files.setUp}, c.setUps...)
	}
}

// RunFile runs a file of [WithModuleFS] as the main module, as [Runtime.Do] would, and
// returns its exports. name has slashes, and begins at the root of that file system.
func (r *Runtime) RunFile(name string) (goja.Value, error) {
	const op = "uvjs.Runtime.RunFile"
	return r.evaluate(op, func() (goja.Value, error) {
		if r.findModule(filesModule) == nil {
			return nil, uverr.Refuse(op, errNoFiles)
		}
		return r.callExport(filesModule, "runMain", name), nil
	})
}

// moduleFS is the Go side of lib/files.js. Its paths are the script's, which begin with a slash.
type moduleFS struct{ fsys fs.FS }

func (m moduleFS) setUp(r *Runtime) error {
	if m.fsys == nil {
		return uverr.Refuse("uvjs.WithModuleFS", errNilFS)
	}
	r.modules.requireOther = func(name string) (goja.Value, error) {
		return r.callExport(filesModule, "requireFromRoot", name), nil
	}
	return nil
}

// maxLinks ends a cycle of symbolic links.
const maxLinks = 40

// find returns the path without symbolic links of a regular file, or "" if there is none.
// It follows links itself, since [os.DirFS] would follow one to anywhere.
func (m moduleFS) find(name string) string {
	found, rest := ".", path.Clean(strings.TrimLeft(filepath.ToSlash(name), "/"))
	for links := 0; links <= maxLinks; {
		var element string
		element, rest, _ = strings.Cut(rest, "/")
		next := path.Join(found, element)
		if !fs.ValidPath(next) {
			return ""
		}
		info, err := fs.Lstat(m.fsys, next)
		switch {
		case err != nil:
			return ""
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(m.fsys, next)
			if err != nil {
				return ""
			}
			target = filepath.ToSlash(target[len(filepath.VolumeName(target)):])
			if path.IsAbs(target) {
				found = "."
			}
			rest = strings.TrimSuffix(target+"/"+rest, "/")
			links++
		case rest != "":
			found = next
		case info.Mode().IsRegular():
			return "/" + next
		default:
			return ""
		}
	}
	return ""
}

// read finds the file again, as a script can mislead lib/files.js by changing prototypes.
func (m moduleFS) read(name string) (string, error) {
	content, err := fs.ReadFile(m.fsys, strings.TrimPrefix(m.find(name), "/"))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err // its path may be the host's
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), content)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, errNotText)
	}
	return string(content), nil
}

func (r *Runtime) isBuiltin(id string) bool {
	name := strings.TrimPrefix(id, "node:")
	return r.findModule(name) != nil && !strings.HasPrefix(name, "internal/")
}
