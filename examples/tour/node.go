package main

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha512"
	"runtime"
	"time"

	"github.com/go-libuv/libuv/uv"
)

func showQueues() error {
	return uv.Run(func(l *uv.Loop) {
		l.SetTimeout(0, func() { say("timer") })
		uv.Resolved(l, 0).Finally(func() { say("promise") })
		l.NextTick(func() { say("tick") })
	})
}

func showAwait() error {
	return uv.Run(func(l *uv.Loop) {
		for _, word := range []string{"ping", "pong"} {
			uv.Async(l, func(t *uv.Task) (int, error) {
				for round := 1; ; round++ {
					if round > 3 {
						l.Stop() // which unwinds both tasks
					} else {
						say("%s %d", word, round)
					}
					if _, err := l.Sleep(20 * time.Millisecond).Await(t); err != nil {
						return round, err
					}
				}
			})
		}
	})
}

func deriveKey(context.Context) ([]byte, error) {
	return pbkdf2.Key(sha512.New, "password", []byte("salt"), 300_000, 64)
}

func showPool() error {
	const jobs = 4
	start := time.Now()
	for range jobs {
		if _, err := deriveKey(context.Background()); err != nil {
			return err
		}
	}
	say("in sequence: %d ms", time.Since(start).Milliseconds())

	return uv.Run(func(l *uv.Loop) {
		start := time.Now()
		keys := make([]*uv.Promise[[]byte], jobs)
		for i := range keys {
			keys[i] = uv.Work(l, deriveKey)
		}
		uv.All(l, keys...).Finally(func() {
			say("on the pool: %d ms (%d threads, %d cores)",
				time.Since(start).Milliseconds(), uv.PoolSize(), runtime.GOMAXPROCS(0))
		})
	})
}
