package uvfs_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestTimesAreSetAsExactlyAsByPackageOS(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		put("by-os", "")
		put("by-name", "")
		f := await(tk, uvfs.Create(l, "by-file"))
		modified := func(name string) time.Time { return testkit.Must(os.Stat(name)).ModTime() }
		for _, when := range []time.Time{
			time.UnixMilli(1_700_000_000_001), time.Unix(1_700_000_000, 999_999_999), time.Unix(-1e6, 123_456_700), {},
		} {
			check(os.Chtimes("by-os", time.Unix(1, 0), when))
			await(tk, uvfs.Chtimes(l, "by-name", time.Unix(1, 0), when))
			await(tk, f.Chtimes(time.Unix(1, 0), when))
			assert.Equal(t, modified("by-os"), modified("by-name"))
			assert.Equal(t, modified("by-os"), modified("by-file"))
			assert.True(t, modified("by-os").Equal(await(tk, f.Stat()).ModTime()))
		}
		assertPathError(t, failure(tk, uvfs.Chtimes(l, "missing", time.Now(), time.Now())), "chtimes", "missing", libuv.ENOENT)
	})
}
