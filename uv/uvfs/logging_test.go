package uvfs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

// writers are the ways to have an io.Writer for a name.
var writers = map[string]func(tk *uv.Task, name string) io.WriteCloser{
	"a stream that is still opening": func(tk *uv.Task, name string) io.WriteCloser {
		return uvfs.WriteStream(tk.Loop(), name, 0o600).Writer()
	},
	"an appending stream": func(tk *uv.Task, name string) io.WriteCloser {
		return uvfs.AppendStream(tk.Loop(), name, 0o600).Writer()
	},
	"an open file's stream": func(tk *uv.Task, name string) io.WriteCloser { return create(tk, name).WriteStream().Writer() },
	"a blocking view":       func(tk *uv.Task, name string) io.WriteCloser { return create(tk, name).Blocking() },
}

func create(tk *uv.Task, name string) *uvfs.File {
	return await(tk, uvfs.OpenFile(tk.Loop(), name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600))
}

const loggers, linesEach = 8, 300

// logFromEverywhere has tasks, callbacks, goroutines and jobs share one logger, and so one lock.
func logFromEverywhere(tk *uv.Task, w io.Writer) {
	l, logger := tk.Loop(), slog.New(slog.NewTextHandler(w, nil))
	say := func(who, line int) { logger.Info(strings.Repeat("x", 100), "who", who, "line", line) }
	var all []*uv.Promise[struct{}]
	for who := range loggers {
		sayAll := func(context.Context) (struct{}, error) { //nolint:unparam // as uv.Go wants it
			for line := range linesEach {
				say(who, line)
			}
			return struct{}{}, nil
		}
		switch who % 4 {
		case 0:
			all = append(all, testkit.Task(l, func(tk *uv.Task) {
				for line := range linesEach {
					say(who, line)
					await(tk, uv.Resolved(l, 0))
				}
			}))
		case 1:
			all = append(all, uv.Then(l.Sleep(0), func(struct{}) (struct{}, error) { return sayAll(l.Context()) }))
		case 2:
			all = append(all, uv.Go(l, sayAll))
		default:
			all = append(all, uv.Work(l, sayAll))
		}
	}
	await(tk, uv.All(l, all...))
}

func assertWholeLog(t *testing.T, text string) {
	t.Helper()
	var next [loggers]int
	for line := range strings.Lines(text) {
		var who, number int
		_, fields, _ := strings.Cut(line, " msg="+strings.Repeat("x", 100))
		testkit.Must(fmt.Sscanf(fields, " who=%d line=%d", &who, &number))
		assert.Equal(t, next[who], number)
		next[who] = number + 1
	}
	for _, lines := range next {
		assert.Equal(t, linesEach, lines)
	}
}

func TestALoggerWorksFromEverywhere(t *testing.T) {
	for kind, open := range writers {
		t.Run(kind, func(t *testing.T) {
			run(t, func(_ *uv.Loop, tk *uv.Task) {
				for _, name := range []string{"log", os.DevNull} {
					w := open(tk, name)
					logFromEverywhere(tk, w)
					check(w.Close())
					assert.Error(t, testkit.ErrorOf(w.Write([]byte("late"))))
				}
				assertWholeLog(t, get("log"))
			})
		})
	}
}

func TestAWriterNeedsNeitherTheLoopNorThePool(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		f := create(tk, "file")
		defer testkit.BlockPool(t, l.Raw())()
		stream := uvfs.WriteStream(l, "stream", 0o600)
		for range 2 {
			f.Write([]byte("queued "))
			testkit.Must(stream.Send([]byte("queued ")))
			for _, w := range []io.Writer{f.Blocking(), stream.Writer()} {
				var done sync.WaitGroup
				done.Go(func() { testkit.Must(io.WriteString(w, "at once ")) })
				done.Wait()
			}
		}
		assert.Equal(t, "queued at once queued at once ", get("file"))
		assert.Equal(t, get("file"), get("stream"))
	})
}

func TestCopyingIntoAFileWaitsForThePool(t *testing.T) {
	for kind, open := range writers {
		t.Run(kind, func(t *testing.T) {
			run(t, func(l *uv.Loop, tk *uv.Task) {
				w, data := open(tk, "a"), string(testkit.Noise(300<<10))
				release, over := testkit.BlockPool(t, l.Raw()), false
				copied := testkit.Task(l, func(*uv.Task) {
					testkit.Must(io.Copy(w, io.LimitReader(strings.NewReader(data), 1<<20)))
					over = true
				})
				assert.False(t, over)
				release()
				await(tk, copied)
				assert.True(t, data == get("a"))
			})
		})
	}
}

func TestJobsThatFillThePoolCanUseFiles(t *testing.T) {
	data := string(testkit.Noise(200 << 10))
	sources := map[string]func(tk *uv.Task) io.ReadCloser{
		"a stream":        func(tk *uv.Task) io.ReadCloser { return uvfs.ReadStream(tk.Loop(), "source").Reader() },
		"a blocking view": func(tk *uv.Task) io.ReadCloser { return await(tk, uvfs.Open(tk.Loop(), "source")).Blocking() },
	}
	for from, source := range sources {
		for to, open := range writers {
			t.Run(from+" to "+to, func(t *testing.T) {
				run(t, func(l *uv.Loop, tk *uv.Task) {
					put("source", data)

					ends := make(chan func() error, uv.PoolSize())
					var pairs []func() error
					var jobs []*uv.Promise[struct{}]
					for i := range uv.PoolSize() {
						r, w := source(tk), open(tk, fmt.Sprint(i))
						pairs = append(pairs, func() error { return errors.Join(testkit.ErrorOf(io.Copy(w, r)), r.Close(), w.Close()) })
					}
					var begun sync.WaitGroup
					begun.Add(uv.PoolSize())
					for range pairs {
						jobs = append(jobs, uv.Work(l, func(context.Context) (struct{}, error) {
							begun.Done()
							return struct{}{}, (<-ends)()
						}))
					}
					begun.Wait()
					late := uvfs.ReadStream(l, "source").Reader() // whose opening is queued behind the jobs
					ends <- func() error { return errors.Join(testkit.ErrorOf(io.ReadAll(late)), pairs[0]()) }
					for _, pair := range pairs[1:] {
						ends <- pair
					}
					await(tk, uv.All(l, jobs...))
					for i := range pairs {
						assert.True(t, data == get(fmt.Sprint(i)))
					}
				})
			})
		}
	}
}
