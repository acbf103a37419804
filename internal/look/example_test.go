package look_test

import (
	"fmt"
	"time"

	"github.com/go-libuv/libuv/internal/look"
	"github.com/go-libuv/libuv/uv"
)

func Example() {
	_ = uv.Run(func(l *uv.Loop) {
		timer := look.After(l, time.Millisecond, func() { fmt.Println("timed out") })
		_ = l.Post(func() { // which only a poll finds
			fmt.Println("answered")
			timer.Stop()
		})
		time.Sleep(5 * time.Millisecond)
	})
	// Output: answered
}
