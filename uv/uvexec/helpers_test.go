package uvexec_test

import (
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvio"
)

func printed(tk *uv.Task, l *uv.Loop, cmd uvexec.Cmd) string {
	return string(testkit.Must(uvexec.Run(l, cmd).Await(tk)).Stdout)
}

func failure(t *testing.T, tk *uv.Task, run *uv.Promise[uvexec.Result]) *uvexec.Error {
	t.Helper()
	failed, ok := errors.AsType[*uvexec.Error](testkit.ErrorOf(run.Await(tk)))
	require.True(t, ok)
	return failed
}

// awaitLine waits until a child has printed an empty line.
func awaitLine(stream uvio.Readable) { testkit.Must(io.ReadFull(stream.Reader(), make([]byte, 1))) }
