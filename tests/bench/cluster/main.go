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

type parcel struct {
	Number int
	Text   string
}

const (
	parcels cluster.Topic[parcel] = "parcels"
	texts   cluster.Topic[string] = "texts"
	window                        = 16
)

var (
	workload = os.Args[1]
	messages = strings.HasPrefix(workload, "cluster-message")
	bare     = strings.Contains(workload, "string")
)

func main() {
	role := work
	if cluster.IsPrimary() {
		role = lead
	}
	if err := uv.Run(role); err != nil {
		log.Fatal(err)
	}
}

func work(l *uv.Loop) {
	m := must(cluster.Join(l))
	if messages {
		parcels.On(m, func(p parcel) { must(parcels.Send(m, p)) })
		texts.On(m, func(text string) { must(texts.Send(m, text)) })
	} else {
		m.Listen("tcp", "127.0.0.1:0", func(s *uvnet.Socket) { _, _ = s.Send([]byte("hello")) })
	}
}

func lead(l *uv.Loop) {
	var config cluster.Config
	if workload == "cluster-shared" {
		config.Policy = cluster.Shared
	}
	text := strings.Repeat("a", 20)
	if strings.HasSuffix(workload, "64KiB") {
		text = strings.Repeat("a", 64<<10)
	}
	primary := must(cluster.NewPrimary(l, config))
	workers := []*cluster.Worker{must(primary.Fork()), must(primary.Fork())}
	starting, unsent, unanswered := len(workers), 0, 0
	started := func(port int) {
		if starting--; starting == 0 {
			fmt.Println(workers[0].Pid(), workers[1].Pid(), port)
		}
	}
	send := func(w *cluster.Worker) {
		switch unsent--; {
		case unsent < 0:
		case bare:
			must(texts.Send(w, text))
		default:
			must(parcels.Send(w, parcel{unsent, text}))
		}
	}
	for _, w := range workers {
		if messages {
			w.OnOnline(func() { started(0) })
		}
		w.OnListening(func(addr net.Addr) { started(addr.(*net.TCPAddr).Port) })
		answered := func() {
			send(w)
			if unanswered--; unanswered == 0 {
				fmt.Println("done")
			}
		}
		parcels.On(w, func(parcel) { answered() })
		texts.On(w, func(string) { answered() })
	}
	uvproc.Stdin(l).OnData(func(line []byte) {
		unsent = must(strconv.Atoi(strings.TrimSpace(string(line))))
		unanswered = unsent
		for i := range window * len(workers) {
			send(workers[i%len(workers)])
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
