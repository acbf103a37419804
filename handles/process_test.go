package handles_test

import (
	"io"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

// spawn returns a child, and a function that runs the loop until it has exited.
func spawn(t *testing.T, loop *libuv.Loop, options handles.ProcessOptions) (*handles.Process, func() handles.Exit) {
	var exits []handles.Exit
	child := must(handles.Spawn(loop, options, func(exit handles.Exit) { exits = append(exits, exit) }))
	return child, func() handles.Exit {
		testkit.Until(t, loop, func() bool { return len(exits) > 0 })
		return exits[0]
	}
}

func output(t *testing.T, loop *libuv.Loop, options handles.ProcessOptions) string {
	stdout := must(handles.NewPipe(loop, false))
	options.Stdio = []handles.Stdio{{}, handles.CreatePipe(stdout, handles.ChildWrites)}
	_, wait := spawn(t, loop, options)
	got := read(t, stdout)
	assert.Equal(t, io.EOF, got.end.Await(t, loop))
	assert.Equal(t, handles.Exit{}, wait())
	return string(got.data)
}

func TestKillRefusesWhatIsNotOneProcessOrGroup(t *testing.T) {
	probe := syscall.Signal(0)
	for _, pid := range []int{0, -1} {
		assert.ErrorContains(t, handles.Kill(pid, probe), "every process")
	}
	assert.ErrorContains(t, handles.Kill(os.Getpid(), nil), "not a signal")
	assert.ErrorIs(t, new(handles.Process).Kill(probe), libuv.EINVAL)
}
