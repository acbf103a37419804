package stall_test

import (
	"fmt"
	"time"

	"github.com/go-libuv/libuv/internal/stall"
)

func ExampleWatch() {
	stop := stall.Watch(5 * time.Millisecond)
	time.Sleep(10 * time.Millisecond) // the work that is timed
	fmt.Println(stop().Explains(24 * time.Hour))
	// Output: false
}

func ExampleRecord_Explains() {
	const ms = time.Millisecond
	stalls := stall.Record{1 * ms, 4 * ms, 20 * ms}
	fmt.Println(stalls.Longest(), stalls.Explains(50*ms), stalls.Explains(51*ms))
	// Output: 20ms true false
}
