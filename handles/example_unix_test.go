//go:build unix

package handles_test

import (
	"fmt"
	"os"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

func ExampleSpawn() {
	loop, err := libuv.NewLoop()
	check(err)
	var child *handles.Process
	child, err = handles.Spawn(loop, handles.ProcessOptions{
		File:  "echo",
		Args:  []string{"echo", "from the child"},
		Stdio: []handles.Stdio{1: handles.InheritFile(os.Stdout)},
	}, func(exit handles.Exit) {
		fmt.Println("exit code", exit.Code)
		check(child.Close(nil))
	})
	check(err)
	_, err = loop.Run(libuv.RunDefault)
	check(err)
	check(loop.Close())
	// Output:
	// from the child
	// exit code 0
}
