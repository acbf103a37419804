package handles_test

import (
	"fmt"
	"log"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

func ExampleAsync() {
	loop, err := libuv.NewLoop()
	if err != nil {
		log.Fatal(err)
	}
	var async *handles.Async
	async, err = handles.NewAsync(loop, func() {
		fmt.Println("woken; closing:", async.Close(nil))
	})
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		if err := async.Send(); err != nil {
			log.Print(err)
		}
	}()
	if _, err := loop.Run(libuv.RunDefault); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loop.Close())
	// Output:
	// woken; closing: <nil>
	// <nil>
}
