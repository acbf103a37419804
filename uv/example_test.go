package uv_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"time"

	"github.com/go-libuv/libuv/uv"
)

func Example() {
	err := uv.Run(func(l *uv.Loop) {
		l.SetTimeout(time.Millisecond, func() { fmt.Println("timeout") })
		l.QueueMicrotask(func() { fmt.Println("microtask") })
		l.NextTick(func() { fmt.Println("tick") })
		fmt.Println("main")
	})
	fmt.Println(err)
	// Output:
	// main
	// tick
	// microtask
	// timeout
	// <nil>
}

func ExampleAsync() {
	err := uv.Run(func(l *uv.Loop) {
		uv.Async(l, func(t *uv.Task) (int, error) {
			sum, err := uv.Work(l, func(context.Context) ([32]byte, error) {
				return sha256.Sum256([]byte("hello")), nil
			}).Await(t)
			if err != nil {
				return 0, err
			}
			return fmt.Printf("%x\n", sum[:4])
		})
	})
	fmt.Println(err)
	// Output:
	// 2cf24dba
	// <nil>
}

func ExampleAwaitCall() {
	fetch := func(t *uv.Task) (string, error) {
		_, err := t.Loop().Sleep(time.Millisecond).Await(t)
		return "fetched", err
	}
	err := uv.Run(func(l *uv.Loop) {
		uv.Async(l, func(t *uv.Task) (int, error) {
			return fmt.Println(uv.AwaitCall(t, fetch))
		})
	})
	fmt.Println(err)
	// Output:
	// fetched <nil>
	// <nil>
}

func ExampleStart() {
	l, err := uv.Start()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(uv.Call(context.Background(), l, func(t *uv.Task) (string, error) {
		_, err := l.Sleep(time.Millisecond).Await(t)
		return "rested", err
	}))
	l.Stop()
	fmt.Println(l.Wait())
	// Output:
	// rested <nil>
	// <nil>
}

func ExampleLoop_Hold() {
	err := uv.Run(func(l *uv.Loop) {
		release := l.Hold()
		go func() {
			defer release()
			if err := l.Post(func() { fmt.Println("back on the loop") }); err != nil {
				log.Print(err)
			}
		}()
	})
	fmt.Println(err)
	// Output:
	// back on the loop
	// <nil>
}

func ExamplePromise_Timeout() {
	err := uv.Run(func(l *uv.Loop) {
		never, _ := uv.WithResolvers[string](l)
		never.Timeout(time.Millisecond).OnSettled(func(_ string, err error) { fmt.Println(err) })
	})
	fmt.Println(err)
	// Output:
	// promise timed out
	// <nil>
}
