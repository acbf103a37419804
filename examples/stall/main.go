// Stall has a listener that computes for too long, and a watchdog that shows its stack.
// The remedy would be uv.Work.
package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/monitor"
)

func signReceipt(order string) {
	sum := sha256.Sum256([]byte(order))
	for range 10_000_000 {
		sum = sha256.Sum256(sum[:])
	}
	fmt.Printf("signed: %x\n", sum[:4])
}

// takeOrder watches the loop, and gives listener an order after a second.
func takeOrder(l *uv.Loop, logger *slog.Logger, listener func(order string)) {
	if _, err := monitor.Watch(l, 100*time.Millisecond, logger); err != nil {
		l.Fail(err)
		return
	}
	var orders events.Emitter[string]
	orders.On(listener)
	l.SetTimeout(time.Second, func() { orders.Emit("tea") })
}

func main() {
	if err := uv.Run(func(l *uv.Loop) { takeOrder(l, slog.Default(), signReceipt) }); err != nil {
		log.Fatal(err)
	}
}
