package fair_test

import (
	"fmt"
	"time"

	"github.com/go-libuv/libuv/internal/fair"
	"github.com/go-libuv/libuv/uv"
)

func Example() {
	_ = uv.Run(func(l *uv.Loop) {
		var budget fair.Budget
		steps := 0
		l.SetImmediate(func() { fmt.Println("the loop turned after", steps, "steps") })
		l.Async(func(t *uv.Task) (err error) {
			for steps < 20 && err == nil {
				steps++
				budget.Spend(l, time.Millisecond)
				err = budget.Pause(t)
			}
			return err
		})
	})
	// Output: the loop turned after 15 steps
}
