//go:build unix

package uvexec_test

import (
	"fmt"
	"log"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

func ExampleRun() {
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error {
			cmd := uvexec.Command("sort")
			cmd.Input, cmd.Timeout = []byte("pear\napple\n"), time.Minute
			result, err := uvexec.Run(l, cmd).Await(t)
			if err != nil {
				return err
			}
			fmt.Printf("%s", result.Stdout)
			return nil
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// apple
	// pear
}

func ExampleSpawn() {
	err := uv.Run(func(l *uv.Loop) {
		child := uvexec.Spawn(l, uvexec.Shell(`echo "hello, $1"; exit 3`, "you & me"))
		child.Stdout.OnData(func(p []byte) { fmt.Printf("%s", p) })
		child.OnClose(func(exit uvexec.Exit) { fmt.Println(exit) })
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// hello, you & me
	// exit code 3
}
