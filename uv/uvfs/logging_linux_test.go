package uvfs_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestALoggerOnAFIFOThatItsOwnLoopReadsLater(t *testing.T) {
	for kind, open := range writers {
		t.Run(kind, func(t *testing.T) {
			run(t, func(l *uv.Loop, tk *uv.Task) {
				mkfifo("fifo")
				if kind != "a stream that is still opening" {
					await(tk, uvfs.Open(l, "fifo"))
				}
				w := open(tk, "fifo")
				logFromEverywhere(tk, w)
				read := uvfs.ReadFile(l, "fifo")
				check(w.Close())
				assertWholeLog(t, string(await(tk, read)))
			})
		})
	}
}

func TestALoggerOnATerminal(t *testing.T) {
	for kind, open := range writers {
		t.Run(kind, func(t *testing.T) {
			master, slave := testkit.Pty(t)
			run(t, func(l *uv.Loop, tk *uv.Task) {
				w := open(tk, slave.Name())
				logFromEverywhere(tk, w)
				read := uv.Go(l, func(context.Context) (string, error) {
					var text strings.Builder
					for strings.Count(text.String(), "\n") < loggers*linesEach {
						p := make([]byte, 64<<10)
						text.Write(p[:testkit.Must(master.Read(p))])
					}
					return text.String(), nil
				})
				check(w.Close())
				assertWholeLog(t, await(tk, read))
			})
		})
	}
}

// readElsewhere reads all of a FIFO on a goroutine, once start is closed.
func readElsewhere(name string, start <-chan struct{}) <-chan []byte {
	read := make(chan []byte, 1)
	go func() {
		<-start
		read <- testkit.Must(os.ReadFile(name))
	}()
	return read
}

func TestAFIFOGetsWhatAWriterLeftWhenTheLoopStops(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.NoLeaks(t)
	mkfifo("fifo")
	data, exiting := testkit.Noise(1<<20), make(chan struct{})
	read := readElsewhere("fifo", exiting)
	require.NoError(t, uv.Run(func(l *uv.Loop) {
		testkit.Must(uvfs.WriteStream(l, "fifo", 0).Writer().Write(data))
		l.OnExit(func(error) { close(exiting) })
		l.Stop()
	}))
	assert.True(t, bytes.Equal(data, <-read))
}

func TestAWriterStaysWithinItsLimitOfAFIFO(t *testing.T) {
	run(t, func(l *uv.Loop, _ *uv.Task) {
		mkfifo("fifo")
		r, taken := testkit.Must(os.OpenFile("fifo", os.O_RDWR, 0)), new(counter)
		defer r.Close()
		go func() { _, _ = io.Copy(taken, r) }()
		w, piece := uvfs.WriteStream(l, "fifo", 0).Writer(), make([]byte, 1<<20)
		for written := int64(1); written <= 40; written++ {
			testkit.Must(w.Write(piece))
			assert.Less(t, written<<20-taken.Load(), int64(18<<20))
		}
		check(w.Close())
	})
}

type counter struct{ atomic.Int64 }

func (c *counter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}

func TestWhatAFIFONeverTakesIsReported(t *testing.T) {
	uvfs.LosePatience(t)
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		closed := uvfs.WriteStream(l, "fifo", 0)
		testkit.Must(io.WriteString(closed.Writer(), "line"))
		flushed := closed.Flush()
		closed.Close()
		assert.ErrorContains(t, failure(tk, flushed), "before the file's reader had taken")
		assertPathError(t, await(tk, closing(closed)), "write", "fifo", libuv.EPIPE)

		flooded := uvfs.WriteStream(l, "fifo", 0).Writer()
		testkit.Must(flooded.Write(make([]byte, 17<<20)))
		assertPathError(t, testkit.ErrorOf(io.WriteString(flooded, "line")), "write", "fifo", libuv.ETIMEDOUT)
	})
	assertPathError(t, uv.Run(func(l *uv.Loop) {
		testkit.Must(io.WriteString(uvfs.WriteStream(l, "fifo", 0).Writer(), "line"))
		l.Stop()
	}), "write", "fifo", libuv.ETIMEDOUT)
}

func TestCloseReportsAWriteThatFailedLater(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		mkfifo("fifo")
		reader, w := await(tk, uvfs.Open(l, "fifo")), create(tk, "fifo").Blocking()
		testkit.Must(w.Write(make([]byte, 1<<20)))
		await(tk, reader.Close())
		assertPathError(t, w.Close(), "write", "fifo", libuv.EPIPE)
	})
}

func TestRunReportsAWriteThatFailsAsTheLoopEnds(t *testing.T) {
	data := []byte("x")
	for name, write := range map[string]func(l *uv.Loop, f *uvfs.File){
		"WriteFile":  func(l *uv.Loop, _ *uvfs.File) { uvfs.WriteFile(l, "/dev/full", data, 0) },
		"AppendFile": func(l *uv.Loop, _ *uvfs.File) { uvfs.AppendFile(l, "/dev/full", data, 0) },
		"Write":      func(_ *uv.Loop, f *uvfs.File) { f.Write(data) },
		"then Close": func(_ *uv.Loop, f *uvfs.File) { f.Write(data); f.Close() },
		"a stream":   func(l *uv.Loop, _ *uvfs.File) { testkit.Must(uvfs.WriteStream(l, "/dev/full", 0).Send(data)) },
	} {
		t.Run(name, func(t *testing.T) {
			testkit.NoLeaks(t)
			assertPathError(t, uv.Run(func(l *uv.Loop) {
				testkit.Task(l, func(tk *uv.Task) {
					write(l, create(tk, "/dev/full"))
					l.Stop()
				})
			}), "write", "/dev/full", libuv.ENOSPC)
		})
	}
	assert.NoError(t, uv.Run(func(l *uv.Loop) {
		s := uvfs.WriteStream(l, "/dev/full", 0)
		s.OnError(func(error) { l.Stop() })
		testkit.Must(s.Send(data))
	}), "a listener has heard of it")
}
