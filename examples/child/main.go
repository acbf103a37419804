// Child runs the program that its arguments name, and numbers the lines that it prints.
// The program reads this one's input, and is stopped by a timeout or by Ctrl-C.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func main() {
	timeout := flag.Duration("timeout", time.Minute, "how long the program may take")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: child [-timeout 10s] PROGRAM [ARGUMENT...]")
	}
	cmd := uvexec.Command(flag.Arg(0), flag.Args()[1:]...)
	cmd.Stdin, cmd.Stderr, cmd.Timeout = uvexec.Inherit(), uvexec.SameAsStdout(), *timeout
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error { return number(l, t, cmd) })
	})
	if err != nil {
		log.Fatal(err)
	}
}

func number(l *uv.Loop, t *uv.Task, cmd uvexec.Cmd) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	if _, err := uvproc.OnceSignal(l, os.Interrupt, func() { cancel(errors.New("interrupted")) }); err != nil {
		return err
	}
	child := uvexec.SpawnContext(ctx, l, cmd)
	child.OnError(func(error) {}) // Wait reports it, after the last line

	output := bufio.NewReader(child.Stdout.Reader())
	for n := 1; ; n++ {
		line, err := output.ReadString('\n')
		if line != "" {
			fmt.Printf("%4d  %s\n", n, strings.TrimSuffix(line, "\n"))
		}
		if err != nil {
			break
		}
	}
	exit, err := child.Wait().Await(t)
	if err == nil {
		fmt.Println(exit)
	}
	return err
}
