// Primes counts prime numbers on a worker, while a timer on the main loop keeps its pace.
//
//	go run ./examples/primes [-below 20000000] [-every 200ms]
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/worker"
)

func main() {
	below := flag.Int("below", 20_000_000, "count the primes below this number")
	every := flag.Duration("every", 200*time.Millisecond, "how often to report")
	flag.Parse()
	if err := uv.Run(func(l *uv.Loop) { report(l, os.Stdout, *below, *every) }); err != nil {
		log.Fatal(err)
	}
}

// report runs on the main loop, which stays free for its timer.
func report(l *uv.Loop, out io.Writer, below int, every time.Duration) {
	found, start := 0, time.Now()
	timer := l.SetInterval(every, func() {
		fmt.Fprintf(out, "%v: %d so far\n", time.Since(start).Round(time.Millisecond), found)
	})
	w := worker.StartWith(l, below, countPrimes)
	w.OnMessage(func(count int) { found = count })
	w.OnExit(func(error) {
		timer.Stop()
		fmt.Fprintf(out, "%d primes below %d\n", found, below)
	})
}

// countPrimes runs on the worker. It takes no messages, and sends its count as that grows.
func countPrimes(_ *uv.Loop, below int, parent *worker.Port[struct{}, int]) {
	count := 0
	for n := 2; n < below; n++ {
		if isPrime(n) {
			count++
		}
		if n%10_000 == 0 || n == below-1 {
			if _, err := parent.Send(count); err != nil {
				return // the parent has gone, or has terminated the worker
			}
		}
	}
}

func isPrime(n int) bool {
	for divisor := 2; divisor*divisor <= n; divisor++ {
		if n%divisor == 0 {
			return false
		}
	}
	return true
}
