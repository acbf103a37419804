package errors

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func inTask(l *uv.Loop, t *uv.Task) {
	_, err := uvfs.Stat(l, "").Await(t)
	_ = os.IsNotExist(err) // want `^os.IsNotExist does not recognize go-libuv's errors: use errors.Is\(err, fs.ErrNotExist\)$`
	_ = errors.Is(err, fs.ErrNotExist)
	_ = isTaken(err)
	_ = os.IsPermission(load(l, t)) // want `os.IsPermission .* fs.ErrPermission`

	_, err = uvhttp.Fetch(l, "").Await(t)
	_ = os.IsTimeout(err)

	_, err = os.Stat("")
	_ = os.IsNotExist(err)

	_, err = uv.Go(l, func(context.Context) ([]byte, error) { return os.ReadFile("") }).Await(t)
	_ = os.IsNotExist(err)
}

func isTaken(err error) bool { return os.IsExist(err) } // want `os.IsExist`

func IsMissing(err error) bool { return os.IsNotExist(err) }

func load(l *uv.Loop, t *uv.Task) error {
	_, err := uvfs.ReadFile(l, "").Await(t)
	return err
}

func inCallbacks(l *uv.Loop, loop *libuv.Loop) {
	uvfs.ReadFile(l, "").Catch(func(err error) ([]byte, error) {
		_ = os.IsNotExist(err) // want `os.IsNotExist`
		return nil, nil
	})
	reqs.Unlink("").Start(loop, func(err error) {
		_ = os.IsTimeout(err) // want `os.IsTimeout`
	})
	if err := reqs.Unlink("").Run(); os.IsNotExist(err) { // want `os.IsNotExist`
		return
	}
}
