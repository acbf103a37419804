package parity

import (
	"testing"

	"github.com/go-libuv/libuv/uv/events"
)

func TestEvents(t *testing.T) {
	compare(t, "events", map[string]func(*script){
		"changes-during-emit": func(s *script) {
			var x, y events.Emitter[int]
			var second events.Listener[int]
			x.On(func(n int) {
				s.log("first", n)
				x.Off(second)
				if n == 1 {
					x.On(func(n int) { s.log("added", n) })
				}
			})
			second = x.On(func(n int) { s.log("second", n) })
			s.log(x.Emit(1), x.Len())
			s.log(x.Emit(2), y.Emit(0))
		},
		"once-and-nested-emit": func(s *script) {
			var x events.Emitter[int]
			x.Once(func(n int) {
				s.log("outer", n, x.Len())
				s.NextTick(s.logs("tick"))
				x.Emit(2)
			})
			x.Once(func(n int) { s.log("inner", n) })
			x.On(func(n int) { s.log("always", n) })
			x.Emit(1)
			s.log("emitted")
		},
	})
}
