package handles_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestPoll(t *testing.T) {
	loop := testkit.NewLoop(t)
	file, peer, err := handles.SocketPair()
	require.NoError(t, err)
	poll := must(handles.NewSocketPoll(loop, file))
	require.NoError(t, file.Close()) // libuv would abort, were it the one being polled
	next := func(wanted handles.Events) (got handles.Events) {
		require.NoError(t, poll.Start(wanted, func(events handles.Events, err error) {
			got = events
			assert.NoError(t, err)
			assert.NoError(t, poll.Stop())
		}))
		testkit.Run(t, loop)
		return got
	}
	assert.Equal(t, handles.Writable, next(handles.Readable|handles.Writable))
	must(peer.WriteString("x"))
	assert.Equal(t, handles.Readable, next(handles.Readable|handles.Prioritized))
	require.NoError(t, peer.Close())
	if !testkit.Windows { // Wine does not tell while data is unread
		assert.Equal(t, handles.Disconnected, next(handles.Disconnected))
	}

	ignore := func(handles.Events, error) {}
	assert.ErrorContains(t, poll.Start(16, ignore), "unknown flags")
	require.NoError(t, poll.Close(nil))
	assert.ErrorIs(t, poll.Start(handles.Readable, ignore), libuv.ErrClosed)
	assert.ErrorIs(t, poll.Stop(), libuv.ErrClosed)
}
