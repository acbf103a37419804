//go:build unix

package uvfs_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

// writeAtRandom writes data in pieces, each in a way of its own. The last goes to a Writer,
// which so vouches for all of them.
func writeAtRandom(tk *uv.Task, f *uvfs.File, data []byte, random *rand.Rand) {
	l, stream := tk.Loop(), f.WriteStream()
	writer := stream.Writer()
	ways := []func(p []byte){
		func(p []byte) { f.Write(p) },
		func(p []byte) { f.Stat(); f.WriteBorrowed(p) },
		func(p []byte) { await(tk, f.Write(p)) },
		func(p []byte) { testkit.Must(stream.Send(p)) },
		func(p []byte) { testkit.Must(stream.Send(p)); await(tk, stream.Flush()) },
		func(p []byte) { testkit.Must(io.Copy(writer, io.LimitReader(bytes.NewReader(p), 1<<30))) },
		func(p []byte) { testkit.Must(f.Blocking().Write(p)); await(tk, l.Sleep(0)) },
		func(p []byte) { testkit.Elsewhere(func() { testkit.Must(writer.Write(p)) }) },
	}
	for len(data) > 1 {
		size := 1 + random.IntN(min(len(data)-1, 1<<random.IntN(18)))
		ways[random.IntN(len(ways))](data[:size])
		data = data[size:]
	}
	testkit.Must(writer.Write(data))
}

func TestEveryMixOfWritesArrivesWholeAndInOrder(t *testing.T) {
	seeds := uint64(60)
	if testing.Short() {
		seeds = 12
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			testkit.NoLeaks(t)
			random, data := rand.New(rand.NewPCG(seed, 0)), testkit.Noise(500<<10)
			isFIFO, read := seed%2 == 0, make(chan []byte, 1)
			if isFIFO {
				mkfifo("file")
				go func() { read <- testkit.Must(os.ReadFile("file")) }()
			}
			require.NoError(t, uv.Run(func(l *uv.Loop) {
				testkit.Task(l, func(tk *uv.Task) {
					f := await(tk, uvfs.OpenFile(l, "file", os.O_WRONLY|os.O_CREATE, 0o600))
					writeAtRandom(tk, f, data, random)
					[]func(){l.Stop, f.WriteStream().End, func() {}}[seed%3]()
				})
			}))
			if !isFIFO {
				read <- []byte(get("file"))
			}
			assert.True(t, bytes.Equal(data, <-read))
		})
	}
}

func TestACallBehindAGoroutinesWriteWaitsForThatWrite(t *testing.T) {
	t.Chdir(t.TempDir())
	mkfifo("fifo")
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		reader := testkit.Must(os.OpenFile("fifo", os.O_RDWR, 0))
		defer reader.Close()
		f, data := await(tk, uvfs.OpenFile(l, "fifo", os.O_WRONLY, 0)), testkit.Noise(1<<20)
		view := f.Blocking()
		testkit.Elsewhere(func() { testkit.Must(view.Write(data)) }) // the loop has yet to hear of the rest
		stat := f.Stat()
		await(tk, l.Sleep(20*time.Millisecond))
		read := uv.Go(l, func(context.Context) ([]byte, error) { return io.ReadAll(io.LimitReader(reader, 1<<20)) })
		await(tk, stat)
		assert.True(t, bytes.Equal(data, await(tk, read)))
		await(tk, f.Close())
	})
}
