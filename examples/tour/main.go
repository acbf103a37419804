// Tour shows the loop's phases, Node's queues, await and the worker pool.
package main

import (
	"fmt"
	"log"

	"github.com/go-libuv/libuv"
)

func main() {
	fmt.Println("go-libuv on libuv", libuv.Version())
	for i, stop := range []struct {
		title string
		show  func() error
	}{
		{"One turn of libuv's loop, phase by phase", showPhases},
		{"A tick, then a promise, then a timer", showQueues},
		{"Two endless loops that each await a sleep", showAwait},
		{"Four PBKDF2 jobs, in sequence and then on the pool", showPool},
	} {
		fmt.Printf("\n%d. %s\n", i+1, stop.title)
		if err := stop.show(); err != nil {
			log.Fatal(err)
		}
	}
}

func say(format string, args ...any) { fmt.Printf("   "+format+"\n", args...) }
