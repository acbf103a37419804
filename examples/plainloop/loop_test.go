package plainloop_test

import (
	"testing"

	"github.com/go-libuv/libuv/examples/plainloop"
	"github.com/go-libuv/libuv/uv/looptest"
)

func TestTheLoopPassesTheCases(t *testing.T) {
	looptest.Test(t, looptest.Runner(plainloop.Run), looptest.Cases())
}
