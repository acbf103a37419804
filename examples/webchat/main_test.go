package main

import (
	"encoding/json"
	"io"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvws"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestGuestsOfOneProcessHearEachOther(t *testing.T) {
	assert.Len(t, chat(t, "0"), 1)
}

func TestGuestsOfDifferentWorkersHearEachOther(t *testing.T) {
	testkit.SkipOnWindows(t, "there are no clusters")
	testkit.SkipIfEmulated(t, "qemu", "the system cannot start this program again as a worker")
	assert.Len(t, chat(t, "2"), 2)
}

// chat returns the processes that served its two guests.
func chat(t *testing.T, workers string) map[int]bool {
	testkit.NoLeaks(t)
	program, url := testkit.StartServer(t, "-addr", "localhost:0", "-workers", workers)
	processes := map[int]bool{}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		hear := func(c *uvws.Conn, from, text string) {
			var got line
			assert.NoError(t, json.Unmarshal(testkit.Must(c.Receive(t.Context(), tk)).Data, &got))
			assert.Equal(t, line{from, text, got.Process}, got)
			processes[got.Process] = true
		}
		ann := testkit.Must(uvws.Dial(t.Context(), l, url+"/socket?name=Ann", uvws.Config{}).Await(tk))
		hear(ann, "", "Ann joined")
		bob := testkit.Must(uvws.Dial(t.Context(), l, url+"/socket?name=Bob", uvws.Config{}).Await(tk))
		hear(ann, "", "Bob joined")
		testkit.Must(bob.Send(uvws.Text(`"hello" <all>`)))
		hear(ann, "Bob", `"hello" <all>`)
		hear(bob, "", "Bob joined")
		hear(bob, "Bob", `"hello" <all>`)
		assert.NoError(t, bob.Close(uvws.NormalClosure, ""))
		hear(ann, "", "Bob left")

		response := testkit.Must(uvhttp.Fetch(l, url).Await(tk))
		assert.Equal(t, "text/html; charset=utf-8", response.Header.Get("Content-Type"))
		assert.Equal(t, page, testkit.Must(uvhttp.ReadBody(l, response, 1<<20).Await(tk)))
		if testkit.Windows { // which cannot send SIGTERM
			ann.Terminate()
			return
		}
		require.NoError(t, program.Process.Signal(syscall.SIGTERM))
		assert.Equal(t, io.EOF, testkit.ErrorOf(ann.Receive(t.Context(), tk)))
		assert.Equal(t, uvws.GoingAway, ann.Status().Code)
	})
	if !testkit.Windows {
		assert.NoError(t, program.Wait())
	}
	return processes
}
