// Watch prints each change to a file, or to a folder and all below it.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: watch NAME")
	}
	err := uv.Run(func(l *uv.Loop) {
		_, err := uvfs.WatchTree(l, os.Args[1], func(e uvfs.Event) { fmt.Printf("%s %q\n", e.Op, e.Name) })
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("watching", os.Args[1])
	})
	if err != nil {
		log.Fatal(err)
	}
}
