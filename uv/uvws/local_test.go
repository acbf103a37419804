package uvws_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvws"
)

func TestEveryEventHasTheValuesOfItsOwnAcceptOrDial(t *testing.T) {
	var user uv.Local[string]
	l, seen := startLoop(t), map[string][]string{}
	var conns []*uvws.Conn
	var closed []*uv.Promise[uvws.Status]
	watch := func(name string, c *uvws.Conn) {
		note := func() {
			value, _ := user.Get(l)
			seen[name] = append(seen[name], value)
		}
		promise, r := uv.WithResolvers[uvws.Status](l)
		conns, closed = append(conns, c), append(closed, promise)
		c.OnMessage(func(uvws.Message) { note() })
		c.OnPing(func([]byte) { note() })
		c.OnPong(func([]byte) { note() })
		c.OnDrain(func() {
			note()
			_ = c.Ping(nil)
		})
		c.OnClose(func(status uvws.Status) {
			note()
			r.Resolve(status)
		})
	}
	server := listen(l, func(_ *uv.Task, w http.ResponseWriter, r *http.Request) {
		user.Run(l, r.URL.Path, func() { watch(r.URL.Path, testkit.Must(uvws.Accept(w, r, uvws.Config{}))) })
	})
	on(l, func(tk *uv.Task) {
		for _, name := range []string{"a", "b"} {
			var dialing *uv.Promise[*uvws.Conn]
			user.Run(l, name, func() { dialing = uvws.Dial(background, l, "ws://"+server.Addr().String()+"/"+name, uvws.Config{}) })
			watch(name, testkit.Must(dialing.Await(tk)))
		}
		user.Run(l, "a broadcaster", func() {
			for _, c := range conns {
				c.Pause()
				testkit.Must(c.Send(uvws.Message{Data: make([]byte, 70_000)}))
				c.Resume()
			}
			for _, name := range []string{"a", "b", "/a", "/b"} {
				for len(seen[name]) < 4 {
					turns(tk)
				}
			}
			server.Shutdown(background)
		})
		testkit.Must(uv.All(l, closed...).Await(tk))
	})
	for name, values := range seen {
		assert.Equal(t, []string{name, name, name, name, name}, values)
	}
}
