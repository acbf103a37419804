package uvfs

import (
	"context"
	"crypto/rand"
	"os"
	"strings"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

var errPattern = refuse(libuv.EINVAL, "the pattern contains a path separator")

// CreateTemp makes a file that only its owner can use, and opens it for reading and
// writing. The caller removes it.
//
// The name is pattern with random text in place of its last *, or else at its end. An
// empty dir is the system's folder for temporary files.
func CreateTemp(l *uv.Loop, dir, pattern string) *uv.Promise[*File] {
	const caller = "uvfs.CreateTemp"
	module.Own(l, caller)
	name, err := tempName(dir, pattern)
	if err != nil {
		return uv.Rejected[*File](l, pathError("createtemp", pattern, err))
	}
	return openFile(context.Background(), l, caller, name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// MkdirTemp is [CreateTemp] for a folder, and gives its name.
func MkdirTemp(l *uv.Loop, dir, pattern string) *uv.Promise[string] {
	promise, settle := promised[string](l, "uvfs.MkdirTemp")
	name, err := tempName(dir, pattern)
	if err == nil {
		_, err = reqs.Mkdir(name, 0o700).Start(l.Raw(), func(err error) { settle(name, pathError("mkdir", name, err)) })
	}
	if err != nil {
		settle("", pathError("mkdirtemp", pattern, err))
	}
	return promise
}

// tempName has enough randomness that no name needs a second try.
func tempName(dir, pattern string) (string, error) {
	if strings.ContainsFunc(pattern, isSeparator) {
		return "", errPattern
	}
	if dir == "" {
		dir = os.TempDir()
	}
	prefix, suffix := pattern, ""
	if star := strings.LastIndexByte(pattern, '*'); star >= 0 {
		prefix, suffix = pattern[:star], pattern[star+1:]
	}
	return within(dir, prefix+rand.Text()+suffix), nil
}
