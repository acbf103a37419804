package reqs_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func TestOpenTakesGosFlags(t *testing.T) {
	bothWays(t, func(r runner) {
		write := func(path string, flags int, text string) string {
			file := get(r, reqs.Open(path, os.O_WRONLY|flags, 0o600))
			get(r, file.Write(reqs.CurrentOffset, []byte(text)))
			r.do(file.Close())
			return content(path)
		}
		assert.Equal(r, "jello", write("file", os.O_SYNC, "j"))
		assert.Equal(r, "jello\n\x1a", write("file", os.O_APPEND, "\n\x1a"))
		assert.Equal(r, "x", write("file", os.O_TRUNC, "x"))
		assert.Equal(r, "new", write("naïve 名", os.O_CREATE|os.O_EXCL, "new"))
		assert.ErrorIs(r, testkit.ErrorOf(try(r, reqs.Open("file", os.O_CREATE|os.O_EXCL, 0o600))), fs.ErrExist)
		assert.ErrorIs(r, testkit.ErrorOf(try(r, reqs.Open("file", 1<<30, 0))), libuv.EINVAL)
	})
}

func TestNamesAndTimes(t *testing.T) {
	bothWays(t, func(r runner) {
		r.do(reqs.CopyFile("file", "copy", 0))
		r.do(reqs.Rename("copy", "moved"))
		r.do(reqs.Link("moved", "hard"))
		r.do(reqs.Unlink("moved"))
		assert.ErrorIs(r, r.try(reqs.Access("moved", 0)), fs.ErrNotExist)
		then := time.Date(2001, 1, 2, 3, 4, 5, 5e8, time.Local)
		r.do(reqs.Utime("hard", then, then))
		assert.Equal(r, then, get(r, reqs.Stat("hard")).ModTime())
		assert.Equal(r, fs.FormatFileInfo(testkit.Must(os.Stat("hard"))), fs.FormatFileInfo(get(r, reqs.Stat("hard"))))
	})
}

func TestThereAreNoNumericOwners(t *testing.T) {
	bothWays(t, func(r runner) {
		for _, chown := range []reqs.Action{reqs.Chown("file", 1, 1), reqs.Lchown("file", 1, 1), r.open("file", os.O_RDWR).Chown(1, 1)} {
			assert.ErrorIs(r, r.try(chown), errors.ErrUnsupported)
		}
	})
}
