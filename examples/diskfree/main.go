// Diskfree prints the free memory, and the free space of each folder that it is given.
// It uses only the thin layer, as a C program would use libuv.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/sysinfo"
)

func main() {
	log.SetFlags(0)
	fmt.Printf("memory: %d MiB\n", sysinfo.FreeMemory()>>20)

	loop, err := libuv.NewLoop()
	check(err)
	for _, folder := range os.Args[1:] {
		// The requests run side by side on the pool, so they finish in any order.
		_, err = reqs.Statfs(folder).Start(loop, func(disk reqs.FSStat, err error) {
			check(err)
			fmt.Printf("%s: %d MiB\n", folder, disk.AvailableBlocks*disk.BlockSize>>20)
		})
		check(err)
	}
	_, err = loop.Run(libuv.RunDefault)
	check(err)
	check(loop.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
