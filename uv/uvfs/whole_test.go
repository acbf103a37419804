package uvfs_test

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

var sizes = []int{0, 1, 2 << 10, 2<<10 + 1, 32 << 10, 32<<10 + 1, 64 << 10, 128 << 10, 128<<10 + 1, 3 << 20}

func TestWholeFilesOfEverySize(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, size := range sizes {
			data := testkit.Noise(size)
			put("a", "older and longer than some")
			await(tk, uvfs.WriteFile(l, "a", data, 0o600))
			assert.True(t, string(data) == get("a"), size)
			read := await(tk, uvfs.ReadFile(l, "a"))
			assert.True(t, read != nil && bytes.Equal(data, read), size)
			await(tk, uvfs.CopyFile(l, "a", "b"))
			await(tk, uvfs.AppendFile(l, "b", data, 0o600))
			assert.True(t, string(data)+string(data) == get("b"), size)
		}
	})
}

func TestDataMayBeReusedAtOnce(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		for _, size := range []int{1, 4 << 10, 1<<20 + 1, 5 << 20} {
			f, data := await(tk, uvfs.Create(l, "c")), testkit.Noise(size)
			release := testkit.BlockPool(t, l.Raw())
			put("b", "")
			whole, added := uvfs.WriteFile(l, "a", data, 0o600), uvfs.AppendFile(l, "b", data, 0o600)
			f.Write(data)
			part := f.WriteAt(data, int64(size))
			clear(data)
			release()
			await(tk, whole)
			await(tk, added)
			await(tk, part)
			assert.True(t, get("a") == string(testkit.Noise(size)) && get("b") == get("a") && get("c") == get("a")+get("a"), size)
		}
	})
}

func TestBorrowedDataIsNotCopied(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		f, data := await(tk, uvfs.Create(l, "b")), []byte("early")
		release := testkit.BlockPool(t, l.Raw())
		whole := uvfs.WriteFileBorrowed(l, "a", data, 0o600)
		f.WriteBorrowed(data)
		part := f.WriteAtBorrowed(data, 5)
		copy(data, "later")
		release()
		await(tk, whole)
		await(tk, part)
		assert.Equal(t, "later laterlater", get("a")+" "+get("b"))
	})
}

func TestWholeWritesOfOneNameKeepTheirOrder(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		want := "last"
		uvfs.WriteFile(l, "a", testkit.Noise(1<<20), 0o600)
		last := uvfs.WriteFile(l, "a", []byte(want), 0o600)
		for i := range 200 {
			want += strconv.Itoa(i)
			last = uvfs.AppendFile(l, "a", []byte(strconv.Itoa(i)), 0o600)
		}
		await(tk, last)
		assert.Equal(t, want, get("a"))
	})
}
