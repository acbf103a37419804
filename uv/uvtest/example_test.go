package uvtest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// In a test, give the option to [uvtest.Run] or [uvtest.RunTask].
func ExampleVirtualTime() {
	err := uv.Run(func(l *uv.Loop) {
		l.SetTimeout(24*time.Hour, func() { fmt.Println("a day:", uvtest.Elapsed(l)) })
		l.SetTimeout(time.Hour, func() { fmt.Println("an hour:", uvtest.Elapsed(l)) })
	}, uvtest.VirtualTime())
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// an hour: 1h0m0s
	// a day: 24h0m0s
}

func ExampleAdvance() {
	err := uv.Run(func(l *uv.Loop) {
		ticks := 0
		ticker := l.SetInterval(time.Minute, func() { ticks++ })
		uvtest.Advance(l, time.Hour).Finally(func() {
			ticker.Stop()
			fmt.Println(ticks)
		})
	}, uvtest.ManualTime())
	if err != nil {
		log.Fatal(err)
	}
	// Output: 60
}
