package uv_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/go-libuv/libuv/uv"
)

func runExample(body func(l *uv.Loop, t *uv.Task) error) {
	err := uv.Run(func(l *uv.Loop) { l.Async(func(t *uv.Task) error { return body(l, t) }) })
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleLocal() {
	var user uv.Local[string]
	err := uv.Run(func(l *uv.Loop) {
		greet := func() {
			name, _ := user.Get(l)
			fmt.Println("hello,", name)
		}
		user.Run(l, "first", func() { l.SetImmediate(greet) })
		user.Run(l, "second", func() { l.NextTick(greet) })
	})
	fmt.Println(err)
	// Output:
	// hello, second
	// hello, first
	// <nil>
}

func ExampleRecv() {
	runExample(func(l *uv.Loop, t *uv.Task) error {
		messages := make(chan string, 1)
		ctx, cancel := l.WithTimeout(l.Context(), time.Millisecond)
		defer cancel()
		_, _, err := uv.Recv(ctx, t, messages)
		fmt.Println(err)

		messages <- "the timeout took nothing"
		message, _, err := uv.Recv(l.Context(), t, messages)
		fmt.Println(message)
		return err
	})
	// Output:
	// context deadline exceeded
	// the timeout took nothing
}

func ExampleQueue() {
	runExample(func(l *uv.Loop, t *uv.Task) error {
		jobs := uv.NewQueue[string](l, 1)
		l.Async(func(t *uv.Task) error {
			for job := range jobs.All(t) {
				fmt.Println("doing", job)
			}
			return nil
		})
		defer jobs.Close()
		for _, job := range []string{"this", "that"} {
			if err := jobs.Send(l.Context(), t, job); err != nil {
				return err
			}
		}
		return nil
	})
	// Output:
	// doing this
	// doing that
}

func ExampleLane() {
	runExample(func(l *uv.Loop, _ *uv.Task) error {
		lane := uv.NewLane(l)
		for _, takes := range []time.Duration{3, 2, 1} {
			uv.GoOn(l.Context(), lane, func(context.Context) (time.Duration, error) {
				time.Sleep(takes * time.Millisecond)
				return takes * time.Millisecond, nil
			}).OnSettled(func(d time.Duration, _ error) { fmt.Println(d) })
		}
		return nil
	})
	// Output:
	// 3ms
	// 2ms
	// 1ms
}
