package handles_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestAbstractSocket(t *testing.T) {
	loop, name := testkit.NewLoop(t), fmt.Sprint("@go-libuv-test-", os.Getpid())
	if server := must(handles.NewPipe(loop, false)); testkit.Since(t, 46, server.Bind(name)) {
		servePipe(t, loop, server, name)
	}
}
