//go:build unix

package uvproc_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvproc"
)

// The test binary is also each of these programs, named by its first argument.
func TestMain(m *testing.M) {
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each one takes a second to exit
	testkit.Main(m, func() {
		ended := make(chan error, 1)
		go func() {
			defer close(ended) // after a Goexit
			ended <- uv.Run(programs[os.Args[1]])
		}()
		if err := <-ended; err != nil {
			log.Fatal(err)
		}
	})
}

var mixedOutput = []string{"first\n", strings.Repeat("a", 1<<20) + "\n", "b\n", strings.Repeat("c", 1<<20) + "\n", "last\n"}

var programs = map[string]func(l *uv.Loop){
	"cat": func(l *uv.Loop) { uvio.Pipe(uvproc.Stdout(l), uvproc.Stdin(l)) },
	"cat with fmt": func(l *uv.Loop) {
		uvproc.Stdin(l).OnData(func(p []byte) { testkit.Must(fmt.Printf("%s", p)) })
	},
	"one line": func(l *uv.Loop) {
		testkit.Task(l, func(*uv.Task) { fmt.Print(testkit.Must(bufio.NewReader(uvproc.Stdin(l).Reader()).ReadString('\n'))) })
	},
	"unused": func(l *uv.Loop) { fmt.Println(uvproc.Stdin(l).IsTerminal()) },
	"paused": func(l *uv.Loop) { uvproc.Stdin(l).OnData(func([]byte) { uvproc.Stdin(l).Pause() }) },
	"mixed": func(l *uv.Loop) {
		testkit.Must(uvproc.Stdout(l).Send([]byte(mixedOutput[0] + mixedOutput[1])))
		fmt.Print(mixedOutput[2])
		testkit.Must(uvproc.Stderr(l).Send([]byte(mixedOutput[3])))
		l.OnExit(func(error) {
			testkit.Must(uvproc.Stdout(l).Send([]byte(mixedOutput[4])))
			os.Exit(0)
		})
	},
	"non-blocking": func(l *uv.Loop) {
		if err := syscall.SetNonblock(syscall.Stdout, true); err != nil {
			panic(err)
		}
		testkit.Must(uvproc.Stdout(l).Send([]byte(mixedOutput[1])))
	},
	"careless write": func(l *uv.Loop) { _, _ = uvproc.Stdout(l).Send([]byte("a")) },
	"size": func(l *uv.Loop) {
		release := l.Hold()
		testkit.Must(uvproc.Stdout(l).OnResize(func(columns, rows int) {
			fmt.Println(columns, rows)
			release()
		}))
		fmt.Println(uvproc.Stdout(l).Size())
	},
	// It goes raw, and the next key chooses the way out.
	"raw": func(l *uv.Loop) {
		in := uvproc.Stdin(l)
		if err := in.SetRawMode(true); err != nil {
			panic(err)
		}
		in.OnData(func(key []byte) { waysOut[key[0]](l) })
		fmt.Println("raw", in.IsRaw())
	},
}

var waysOut = map[byte]func(l *uv.Loop){
	'e': func(l *uv.Loop) { uvproc.Stdin(l).Pause() },
	's': (*uv.Loop).Stop,
	'p': func(*uv.Loop) { panic("on the loop") },
	'g': func(*uv.Loop) { runtime.Goexit() },
	'b': func(*uv.Loop) { // as under "| head"
		r, w, _ := os.Pipe()
		testkit.Must(0, errors.Join(r.Close(), unix.Dup2(int(w.Fd()), syscall.Stdout)))
		fmt.Println("unread")
	},
	'c': func(l *uv.Loop) { uvproc.Stdin(l).Close(); linger() },
	'n': func(l *uv.Loop) { _ = uvproc.Stdin(l).SetRawMode(false); linger() },
	// These two survive a signal.
	'l': func(l *uv.Loop) {
		testkit.Must(uvproc.OnSignal(l, syscall.SIGTERM, func() { fmt.Println("heard") }))
		fmt.Println("listening")
	},
	'N': func(*uv.Loop) {
		arrivals := make(chan os.Signal, 1)
		signal.Notify(arrivals, syscall.SIGTERM)
		go func() {
			<-arrivals
			fmt.Println("heard")
		}()
		fmt.Println("listening")
	},
}

func linger() {
	fmt.Println("lingering")
	time.Sleep(time.Hour)
}

// lines returns a function that reads the next line of r, without its ending.
func lines(r io.Reader) (next func() string) {
	reader := bufio.NewReader(r)
	return func() string { return strings.TrimSpace(testkit.Must(reader.ReadString('\n'))) }
}
