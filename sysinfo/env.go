package sysinfo

// #include "uv.h"
import "C"

import (
	"os"
	"sync"

	"github.com/go-libuv/libuv/internal/native"
)

// C's environment is not safe to read while it changes. Nothing can guard it from
// a concurrent os.Setenv.
var environment sync.RWMutex

func fromEnvironment(op string, read func(buffer *C.char, size *C.size_t) C.int) (string, error) {
	environment.RLock()
	defer environment.RUnlock()
	return text(op, read)
}

// Getenv wraps uv_os_getenv. It reads C's environment, which unlike [os.Getenv]
// has what C libraries set. A variable that is not set gives ENOENT.
func Getenv(name string) (value string, err error) {
	const op = "uv_os_getenv"
	err = withText(op, name, func(name *C.char) (err error) {
		value, err = fromEnvironment(op, func(buffer *C.char, size *C.size_t) C.int { return C.uv_os_getenv(name, buffer, size) })
		return err
	})
	return value, err
}

// Setenv wraps uv_os_setenv, and sets Go's copy of the variable too.
func Setenv(name, value string) error {
	const op = "uv_os_setenv"
	if err := native.CheckText(op, value); err != nil {
		return err
	}
	var texts native.Strings
	defer texts.Free()
	return changeEnvironment(op, name,
		func(name *C.char) C.int { return C.uv_os_setenv(name, (*C.char)(texts.Add(value))) },
		func() error { return os.Setenv(name, value) })
}

// Unsetenv wraps uv_os_unsetenv, and unsets Go's copy of the variable too.
func Unsetenv(name string) error {
	return changeEnvironment("uv_os_unsetenv", name,
		func(name *C.char) C.int { return C.uv_os_unsetenv(name) },
		func() error { return os.Unsetenv(name) })
}

func changeEnvironment(op, name string, inC func(name *C.char) C.int, inGo func() error) error {
	environment.Lock()
	defer environment.Unlock()
	if err := withText(op, name, func(name *C.char) error { return check(op, inC(name)) }); err != nil {
		return err
	}
	return inGo()
}

// Environ wraps uv_os_environ, in the form of [os.Environ].
func Environ() ([]string, error) {
	environment.RLock()
	defer environment.RUnlock()
	var items *C.uv_env_item_t
	var count C.int
	if err := check("uv_os_environ", C.uv_os_environ(&items, &count)); err != nil {
		return nil, err
	}
	defer C.uv_os_free_environ(items, count)
	return convertAll(items, count, func(item *C.uv_env_item_t) string { return C.GoString(item.name) + "=" + C.GoString(item.value) }), nil
}

// HomeDir wraps uv_os_homedir: HOME, or else the home of [CurrentUser].
func HomeDir() (string, error) {
	return fromEnvironment("uv_os_homedir", func(buffer *C.char, size *C.size_t) C.int { return C.uv_os_homedir(buffer, size) })
}

// TempDir wraps uv_os_tmpdir.
func TempDir() (string, error) {
	return fromEnvironment("uv_os_tmpdir", func(buffer *C.char, size *C.size_t) C.int { return C.uv_os_tmpdir(buffer, size) })
}
