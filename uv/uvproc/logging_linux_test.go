package uvproc_test

import (
	"bufio"
	"context"
	"io"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func TestALoggerWorksFromEverywhereOnEveryKindOfOutput(t *testing.T) {
	const linesEach = 1000
	message := strings.Repeat("x", 300)
	for kind, ends := range map[string]func(t *testing.T) (io.Reader, *os.File){
		"pipe":     func(t *testing.T) (io.Reader, *os.File) { return pipe(t) },
		"socket":   func(t *testing.T) (io.Reader, *os.File) { return connection(t, "unix") },
		"terminal": func(t *testing.T) (io.Reader, *os.File) { return testkit.Pty(t) },
		"file":     func(t *testing.T) (io.Reader, *os.File) { return nil, fileWith(t, nil) }, //nolint:unparam // it is read by name
	} {
		t.Run(kind, func(t *testing.T) {
			r, w := ends(t)
			redirect(t, &os.Stderr, w)
			whole := make(chan int, 1)
			count := func(r io.Reader) {
				n := 0
				for lines := bufio.NewScanner(r); n < 5*linesEach && lines.Scan() && lines.Text() == message; {
					n++
				}
				whole <- n
			}
			if r != nil {
				go count(r)
			}
			require.NoError(t, uv.Run(func(l *uv.Loop) {
				logger := log.New(uvproc.Stderr(l).Writer(), "", 0)
				say := func() {
					for range linesEach {
						logger.Print(message)
					}
				}
				uv.Go(l, func(context.Context) (int, error) { say(); return 0, nil })
				uv.Work(l, func(context.Context) (int, error) { say(); return 0, nil })
				testkit.Task(l, func(*uv.Task) { say() })
				testkit.Task(l, func(*uv.Task) { say() })
				l.SetImmediate(say)
			}))
			if r == nil {
				count(io.NewSectionReader(w, 0, 1<<30))
			}
			assert.Equal(t, 5*linesEach, <-whole)
		})
	}
}
