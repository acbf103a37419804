package reqs_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
)

func TestTheRingGivesThePoolsResults(t *testing.T) {
	if !testkit.Isolated(t, "UV_USE_IO_URING=1") {
		return
	}
	bothWays(t, func(r runner) {
		if r.loop != nil {
			_ = r.loop.Configure(libuv.UseIOUringSQPoll) // older releases need no telling
		}
		file := get(r, reqs.Open("file", os.O_RDWR, 0))
		r.do(file.Truncate(3))
		assert.Equal(r, "hel", content("file"))

		data := testkit.Noise(5000)
		assert.Equal(r, len(data), get(r, file.Write(0, slices.Collect(slices.Chunk(data, 1))...)))
		back := make([]byte, len(data))
		count := get(r, file.Read(0, slices.Collect(slices.Chunk(back, 1))...))
		assert.Positive(r, count)
		assert.True(r, bytes.Equal(data[:count], back[:count]))
		assert.EqualValues(r, len(data), get(r, file.Stat()).Size())
		r.do(file.Close())
		assert.ErrorIs(r, testkit.ErrorOf(try(r, reqs.Open("missing", os.O_RDONLY, 0))), libuv.ENOENT)
	})
}
