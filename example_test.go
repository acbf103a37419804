package libuv_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

func Example() {
	loop, err := libuv.NewLoop()
	if err != nil {
		log.Fatal(err)
	}
	timer, err := handles.NewTimer(loop)
	if err != nil {
		log.Fatal(err)
	}
	err = timer.Start(10*time.Millisecond, 0, func() {
		fmt.Println("fired; closing:", timer.Close(nil))
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("too early:", loop.Close())
	fmt.Println(loop.Run(libuv.RunDefault))
	fmt.Println(loop.Close())
	// Output:
	// too early: uv_loop_close: resource busy or locked (EBUSY)
	// fired; closing: <nil>
	// false <nil>
	// <nil>
}
