//go:build unix

package uvfs_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

func mkfifo(name string) { check(syscall.Mkfifo(name, 0o600)) }

func TestAWaitingReadHoldsUpNothing(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		f, p := await(tk, uvfs.OpenFile(l, "fifo", os.O_RDWR, 0)), make([]byte, 8)
		read := f.Read(p)
		await(tk, l.Sleep(5*time.Millisecond))
		await(tk, f.Write([]byte("ping")))
		assert.Equal(t, "ping", string(p[:await(tk, read)]))
		reads := uv.AllSettled(l, f.Read(p), f.Read(p))
		await(tk, l.Sleep(5*time.Millisecond))
		await(tk, f.Close())
		for _, result := range await(tk, reads) {
			assert.ErrorIs(t, result.Err, fs.ErrClosed)
		}
	})
}

func TestDataMayBeReusedWhileAWriteWaits(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		for _, size := range []int{0, 1, 100 << 10, 2 << 20} {
			data := testkit.Noise(size)
			written := uvfs.WriteFile(l, "fifo", data, 0)
			clear(data)
			await(tk, l.Sleep(2*time.Millisecond)) // so that the first try finds no reader
			assert.True(t, string(testkit.Noise(size)) == string(await(tk, uvfs.ReadFile(l, "fifo"))), size)
			await(tk, written)
		}
	})
}

func TestAStuckPipeReadsLittleAndCanBeClosed(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("unread")
		mkfifo("unopened")
		await(tk, uvfs.Open(l, "unread"))
		for _, name := range []string{"unread", "unopened"} {
			src, dst, read := uvfs.ReadStream(l, "/dev/zero"), uvfs.WriteStream(l, name, 0), 0
			piped := uvio.Pipe(dst, src)
			src.OnDataBorrowed(func(p []byte) { read += len(p) })
			await(tk, l.Sleep(30*time.Millisecond))
			assert.Less(t, read, 1<<20)
			dst.Close()
			assert.ErrorIs(t, failure(tk, piped), uvio.ErrClosed)
		}
	})
}

// startEverything leaves operations in every state, some of which never finish.
func startEverything(l *uv.Loop) {
	l.OnExit(func(error) { uvfs.Open(l, "large") })
	uvfs.ReadFile(l, "no-writer")
	for range 100 {
		uvfs.Stat(l, "large")
	}
	uvfs.WriteFile(l, "no-reader", []byte("x"), 0)
	uvfs.WriteStream(l, "no-reader", 0).End()
	uv.AllSettled(l, uvfs.ReadFile(l, "/dev/zero"))
	uvio.Pipe(uvfs.WriteStream(l, "/dev/null", 0), uvfs.ReadStream(l, "/dev/zero"))
	testkit.Must(uvfs.WatchTree(l, ".", func(uvfs.Event) {}))
	testkit.Task(l, func(tk *uv.Task) {
		await(tk, uvfs.Open(l, "stuck"))
		f := await(tk, uvfs.Create(l, "stuck"))
		defer f.Close()
		await(tk, f.Write(make([]byte, 2<<20)))
	})
	for i := range 8 {
		testkit.Task(l, func(tk *uv.Task) {
			for {
				f := await(tk, uvfs.Open(l, "large"))
				f.ReadAt(make([]byte, 1<<10), 0)
				f.Stat()
				if i%2 == 0 {
					await(tk, uvfs.ReadFile(l, "large"))
				}
				await(tk, f.Close())
			}
		})
	}
}

func TestALoopEndsAtAnyMomentAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	put("large", string(testkit.Noise(300<<10)))
	for _, name := range []string{"no-writer", "no-reader", "stuck"} {
		mkfifo(name)
	}
	for way, end := range map[string]func(*uv.Loop){
		"stop":   (*uv.Loop).Stop,
		"panic":  func(*uv.Loop) { panic("on purpose") },
		"Goexit": func(*uv.Loop) { runtime.Goexit() },
	} {
		for _, delay := range []time.Duration{0, 1, 2, 3, 5, 15} {
			t.Run(fmt.Sprint(way, "/", int(delay)), func(t *testing.T) {
				testkit.NoLeaks(t)
				testkit.Elsewhere(func() {
					err := uv.Run(func(l *uv.Loop) {
						startEverything(l)
						if delay == 0 {
							end(l)
						}
						l.SetTimeout(delay*time.Millisecond, func() { end(l) })
					})
					if way == "stop" {
						assert.NoError(t, err)
					} else {
						assert.ErrorContains(t, err, "on purpose")
					}
				})
			})
		}
	}
}

func TestOpenFilesAndIdleStreamsDoNotKeepALoopAlive(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		await(tk, uvfs.Create(l, "a")).Write([]byte("not awaited"))
		uvfs.ReadStream(l, "a")
		uvfs.WriteStream(l, "b", 0o600)
		waiting := uvfs.ReadStream(l, "fifo")
		waiting.Resume()
		waiting.Unref()
	})
	assert.Equal(t, "not awaited", get("a"))
}

func TestPipesOfEverySize(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		for _, size := range sizes {
			data := string(testkit.Noise(size))
			put("a", data)
			in := uvio.Pipe(uvfs.WriteStream(l, "fifo", 0), uvfs.ReadStream(l, "a"))
			assert.EqualValues(t, size, await(tk, uvio.Pipe(uvfs.WriteStream(l, "b", 0o600), uvfs.ReadStream(l, "fifo"))))
			await(tk, in)
			w := uvfs.AppendStream(l, "b", 0).Writer()
			testkit.Must(io.Copy(w, uvfs.ReadStream(l, "a").Reader()))
			check(w.Close())
			assert.True(t, data+data == get("b"), size)
		}
	})
}
