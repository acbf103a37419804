// Cluster is the primary and the two workers that processes.go times. Its argument is
// the workload.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvnet"
	"github.com/go-libuv/libuv/uv/uvproc"
)

// window is how many messages are on their way to each worker, or back.
const window = 16

type envelope[T any] struct {
	Number  int
	Content T
}

type record struct {
	ID     int
	Name   string
	Active bool
	Tags   []string
}

// These match cluster.js.
var workloads = map[string]func(*uv.Loop){
	"cluster-message":              echoesOf(strings.Repeat("a", 20)),
	"cluster-message-64KiB":        echoesOf(strings.Repeat("a", 64<<10)),
	"cluster-message-prose":        echoesOf(strings.Repeat("She said \"héllo\" to <b>all</b> who came by that day.\n", 1200)),
	"cluster-message-bytes-64KiB":  echoesOf(make([]byte, 64<<10)),
	"cluster-message-numbers":      echoesOf(thousand(func(i int) float64 { return float64(i) / 7 })),
	"cluster-message-string-64KiB": echoes(strings.Repeat("a", 64<<10)),
	"cluster-message-records": echoesOf(thousand(func(i int) record {
		return record{i, fmt.Sprint("record ", i), i%2 == 0, []string{"one", "two"}}
	})),
	"cluster-round-robin": greetings(cluster.RoundRobin),
	"cluster-shared":      greetings(cluster.Shared),
}

func main() {
	if err := uv.Run(workloads[os.Args[1]]); err != nil {
		log.Fatal(err)
	}
}

func thousand[T any](item func(i int) T) (items []T) {
	for i := range 1000 {
		items = append(items, item(i))
	}
	return items
}

func echoesOf[T any](content T) func(*uv.Loop) { return echoes(envelope[T]{12345, content}) }

func echoes[T any](message T) func(*uv.Loop) {
	topic := cluster.Topic[T]("echoes")
	return func(l *uv.Loop) {
		if !cluster.IsPrimary() {
			m := must(cluster.Join(l))
			topic.On(m, func(message T) { must(topic.Send(m, message)) })
			return
		}
		workers, started := fork(l, cluster.RoundRobin)
		var unsent, unanswered int
		send := func(w *cluster.Worker) {
			unsent--
			if unsent >= 0 {
				must(topic.Send(w, message))
			}
		}
		for _, w := range workers {
			w.OnOnline(func() { started(0) })
			topic.On(w, func(T) {
				send(w)
				unanswered--
				if unanswered == 0 {
					fmt.Println("done")
				}
			})
		}
		uvproc.Stdin(l).OnData(func(line []byte) {
			unsent = must(strconv.Atoi(strings.TrimSpace(string(line))))
			unanswered = unsent
			for i := range window * len(workers) {
				send(workers[i%len(workers)])
			}
		})
	}
}

func greetings(policy cluster.Policy) func(*uv.Loop) {
	return func(l *uv.Loop) {
		if !cluster.IsPrimary() {
			must(cluster.Join(l)).Listen("tcp", "127.0.0.1:0", func(s *uvnet.Socket) { _, _ = s.Send([]byte("hello")) })
			return
		}
		workers, started := fork(l, policy)
		for _, w := range workers {
			w.OnListening(func(addr net.Addr) { started(addr.(*net.TCPAddr).Port) })
		}
	}
}

// fork starts the workers. When started has been called for each, it prints their ids and the port.
func fork(l *uv.Loop, policy cluster.Policy) (workers []*cluster.Worker, started func(port int)) {
	primary := must(cluster.NewPrimary(l, cluster.Config{Policy: policy}))
	workers = []*cluster.Worker{must(primary.Fork()), must(primary.Fork())}
	starting := len(workers)
	return workers, func(port int) {
		starting--
		if starting == 0 {
			fmt.Println(workers[0].Pid(), workers[1].Pid(), port)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
