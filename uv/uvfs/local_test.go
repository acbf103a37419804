package uvfs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func TestCallbacksHaveTheValuesOfWhoeverAsked(t *testing.T) {
	run(t, func(l *uv.Loop, tk *uv.Task) {
		var who uv.Local[string]
		seen := map[string]string{}
		note := func(event string) { seen[event], _ = who.Get(l) }
		put("a", "content")
		f := await(tk, uvfs.Create(l, "b"))
		var over []*uv.Promise[error]
		for _, name := range []string{"first", "second"} {
			who.Run(l, name, func() {
				f.Write([]byte(name)).OnSettled(func(int, error) { note(name + " write") })
				var w *uvfs.Watcher
				w = testkit.Must(uvfs.Watch(l, "b", func(uvfs.Event) { note(name + " change"); w.Close() }))
				over = append(over, uv.NewPromise(l, func(r uv.Resolver[error]) { w.OnClose(func() { r.Resolve(nil) }) }))
			})
		}
		put("b", "x")
		who.Run(l, "reader", func() {
			r := uvfs.ReadStream(l, "a")
			over = append(over, closing(r))
			who.Run(l, "listener", func() { r.OnData(func([]byte) { note("data") }) })
			r.OnClose(func(error) { note("close") })
		})
		who.Run(l, "writer", func() { // on a file that is busy with the others' writes
			w := f.WriteStream()
			over = append(over, closing(w))
			testkit.Must(w.Send([]byte("x")))
			w.OnFinish(func() { note("finish") })
			w.End()
		})
		await(tk, uv.All(l, over...))
		assert.Equal(t, map[string]string{
			"first write": "first", "second write": "second", "first change": "first", "second change": "second",
			"data": "reader", "close": "reader", "finish": "writer",
		}, seen)
	})
}
