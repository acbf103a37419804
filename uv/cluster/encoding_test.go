package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// A primary keeps running while a restart gives it workers of a newer build.
func TestPayloadsKeepTheirFormat(t *testing.T) {
	bind := controlMessage{Act: actBind, Listener: 1, Place: endpoint{Network: "tcp", Address: ":80"}}
	for want, payload := range map[string][]byte{
		`{"Act":"bind","Listener":1,"Place":{"Network":"tcp","Address":":80","Index":0}}`: testkit.Must(appendMessage(nil, bind)),

		`{"Act":"online"}`: testkit.Must(appendMessage(nil, controlMessage{Act: actOnline})),
		`["\u003c"]`:       testkit.Must(appendMessage(nil, []string{"<"})),
		"\x00text":         testkit.Must(appendMessage(nil, "text")),
		"\x00\xff":         testkit.Must(appendMessage(nil, []byte{0xff})),
	} {
		assert.Equal(t, want, string(payload))
	}
}

func TestCyclesAndGreatDepthAreRefused(t *testing.T) {
	type chain struct{ Next *chain }
	ring := new(chain)
	ring.Next = ring
	_, err := appendMessage(nil, ring)
	require.ErrorContains(t, err, "cycle")
	assert.ErrorContains(t, decode([]byte(strings.Repeat(`{"Next":`, 10_001)), new(chain)), "max depth")
}
