package handles_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func abstractName(suffix string) string { return fmt.Sprint("@go-libuv-test-", os.Getpid(), suffix) }

func TestAbstractNamesAreThoseOfPackageNet(t *testing.T) {
	for _, name := range []string{abstractName(""), abstractName("\x00in\x00"), abstractName(strings.Repeat("s", 107))[:107]} {
		loop := testkit.NewLoop(t)
		server := must(handles.NewPipe(loop, false))
		require.NoError(t, server.Bind("\x00"+name[1:]))
		assert.ErrorIs(t, server.Bind(name), libuv.EINVAL)
		assert.ErrorIs(t, must(handles.NewPipe(loop, false)).Bind(name), libuv.EADDRINUSE)
		servePipe(t, loop, server, name)
		require.NoError(t, must(net.Dial("unix", name)).Close())
	}

	loop, name := testkit.NewLoop(t), abstractName("-net")
	listener := must(net.Listen("unix", name))
	defer listener.Close()
	var connected testkit.Outcome
	must(must(handles.NewPipe(loop, false)).Connect(name, connected.Done))
	assert.NoError(t, connected.Await(t, loop))
}

func TestAnEmptyNameHasTheSystemChooseOne(t *testing.T) {
	loop := testkit.NewLoop(t)
	server := must(handles.NewPipe(loop, false))
	require.NoError(t, server.Bind(""))
	name := must(server.LocalName())
	assert.Regexp(t, "^@[0-9a-f]{5}$", name)
	servePipe(t, loop, server, name)
}

func TestASocketWithNoNameHasNoFileToChmod(t *testing.T) {
	pipe, _ := socketPair(t, testkit.NewLoop(t), false)
	assert.ErrorIs(t, pipe.Chmod(handles.Readable), libuv.ENOENT)
}

func TestAConnectToAnAbstractNameFailsLikeAnyOther(t *testing.T) {
	loop, name := testkit.NewLoop(t), abstractName("\x00refused")
	connect := func(closeAtOnce bool) error {
		client := must(handles.NewPipe(loop, false))
		var connected testkit.Outcome
		must(client.Connect(name, connected.Done))
		if closeAtOnce {
			require.NoError(t, client.Close(nil))
		}
		return connected.Await(t, loop)
	}
	assert.Equal(t, &libuv.Error{Op: "uv_pipe_connect", Path: name, Code: libuv.ECONNREFUSED}, connect(false))
	assert.ErrorIs(t, connect(true), libuv.ECANCELED)
	server := must(handles.NewPipe(loop, false))
	require.NoError(t, server.Bind(name))
	require.NoError(t, server.Listen(8, nil))
	assert.ErrorIs(t, connect(true), libuv.ECANCELED)
}

func TestAConnectToAnAbstractNameCanBeTriedAgain(t *testing.T) {
	loop := testkit.NewLoop(t)
	server, client := must(handles.NewPipe(loop, false)), must(handles.NewPipe(loop, false))
	require.NoError(t, server.Bind(""))
	name := must(server.LocalName())
	var first, second testkit.Outcome
	must(client.Connect(name, first.Done))
	assert.ErrorIs(t, first.Await(t, loop), libuv.ECONNREFUSED)
	require.NoError(t, server.Listen(1, nil))
	must(client.Connect(name, second.Done))
	assert.NoError(t, second.Await(t, loop))
	assert.Equal(t, name, must(client.RemoteName()))
}
