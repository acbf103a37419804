package uvexec

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

func isMapped(block []byte) bool { return unix.Msync(block[:os.Getpagesize()], unix.MS_ASYNC) == nil }

func TestALargeCaptureIsWholeAndFreed(t *testing.T) {
	defer func(most int) { mostPooled = most }(mostPooled)
	mostPooled = 2 * pooledSize
	const chunk = "seventeen bytes.\n"
	output := bytes.Repeat([]byte(chunk), (mostPooled+mappedSize)/len(chunk)+1)
	var abandoned []byte
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		c := &capture{loop: l}
		c.add(output[:1])
		c.add(output[1:])
		last := c.blocks[len(c.blocks)-1]
		assert.True(t, isMapped(last))
		assert.True(t, bytes.Equal(output, c.take()))
		assert.False(t, isMapped(last))

		c = &capture{loop: l}
		c.add(output[:mostPooled+1])
		abandoned = c.blocks[len(c.blocks)-1]
		assert.True(t, isMapped(abandoned))
	})
	assert.False(t, isMapped(abandoned), "the end of the loop frees it")
}
