package handoff_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/handoff"
	"github.com/go-libuv/libuv/uv"
)

func Example() {
	_ = uv.Run(func(l *uv.Loop) {
		var q handoff.Queue
		returned := make(chan bool)
		go func() {
			left, _ := q.Write(l, []byte("the goroutine's"), func(_ *uv.Task, p []byte) error {
				fmt.Println(string(p))
				return nil
			})
			returned <- left
		}()
		fmt.Println("left:", <-returned) // the loop is blocked, as on the goroutine's lock
		q.Begin(l)
		fmt.Println("the loop's own")
	})
	// Output:
	// left: true
	// the goroutine's
	// the loop's own
}
