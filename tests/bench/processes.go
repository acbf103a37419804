package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvexec"
)

var processes = topic{workloads: spawnWorkloads(), sections: []section{
	table{title: "Child processes", ours: ours, rows: []row{
		{"spawn", 300, 1, node, 0},
		{"spawn-1GiB-heap", 100, 1, node, 0},
		{"spawn-capture", 100, 3, node, 0},
	}, note: "An operation is one run of `true` with its output captured, or one MiB of captured output. The child's own time is left out."},
	clusterTable{
		{workload: "cluster-message", size: 1e5},
		{workload: "cluster-message-64KiB", size: 2e3},
		{workload: "cluster-message-prose", size: 500},
		{workload: "cluster-message-bytes-64KiB", size: 1e3},
		{workload: "cluster-message-records", size: 500},
		{workload: "cluster-message-numbers", size: 1e3},
		{workload: "cluster-message-string-64KiB", size: 2e3},
		{workload: "cluster-round-robin", size: 5e3},
		{workload: "cluster-shared", size: 5e3},
	},
}}

func spawnWorkloads() map[string]workload {
	var heap []byte
	spawn := func(l *uv.Loop, n int, done func()) {
		inFlight(1, n, done, func(step func()) { whenFulfilled(uvexec.Run(l, uvexec.Command("true")), step) })
	}
	return map[string]workload{
		"spawn": spawn,
		"spawn-1GiB-heap": func(l *uv.Loop, n int, done func()) {
			if heap == nil {
				heap = bytes.Repeat([]byte{1}, 1024*mib)
			}
			spawn(l, n, done)
		},
		"spawn-capture": one(func(l *uv.Loop, n int) *uv.Promise[uvexec.Result] {
			return uvexec.Run(l, uvexec.Cmd{Name: "head", Args: []string{"-c", strconv.Itoa(n * mib), "/dev/zero"}, MaxOutput: n * mib})
		}),
	}
}

// A clusterTable times the programs in cluster/, each a primary and two workers.
type clusterTable []row

func (t clusterTable) print() {
	rows := selected(t)
	if len(rows) == 0 {
		return
	}
	program := build("bench-cluster", `go build -o "$0" ./cluster`)
	printHeading("Clusters", "Workload", "Size", "Node's serialization", "Node, ns", "Ours, ns", "Node / ours")
	for _, r := range rows {
		size, _ := r.scaled(1)
		for _, serialization := range []string{"json", "advanced"} {
			c := compare(
				func() sample { return sampleCluster(size, *nodePath, "cluster/cluster.js", r.workload, serialization) },
				func() sample { return sampleCluster(size, program, r.workload) })
			fmt.Printf("| %s | %d | %s | %.0f | %.0f | %s |\n", r.workload, size, serialization, c.first, c.second, c.spread())
			if !strings.HasPrefix(r.workload, "cluster-message") {
				break
			}
		}
	}
	fmt.Println("\nAn operation is a message there and back, or a connection that is greeted and closed. The time is that of all three processes. " +
		"All messages but the bare string are structs: prose is 65 KB with characters to escape, and records and numbers come by the thousand. " +
		"`json` is Node's default.")
}

// sampleCluster starts a primary, which prints its workers' ids, and a port or zero. With no
// port, it answers each number on its input with a line, after that many messages.
func sampleCluster(size int, program string, args ...string) sample {
	primary := exec.CommandContext(context.Background(), program, args...)
	primary.Stderr = os.Stderr
	input, output := must(primary.StdinPipe()), bufio.NewReader(must(primary.StdoutPipe()))
	check(primary.Start())
	defer server{Cmd: primary}.stop()
	var pids [2]int
	var port int
	must(fmt.Fscanln(output, &pids[0], &pids[1], &port))
	round := func() (cpuSoFar time.Duration) {
		if port == 0 {
			must(fmt.Fprintln(input, size))
			must(output.ReadString('\n'))
		} else {
			churn(port, size)
		}
		return cpuTimeOf(primary.Process.Pid) + cpuTimeOf(pids[0]) + cpuTimeOf(pids[1])
	}
	warm := round()
	return sample{Nanoseconds: float64(round()-warm) / float64(size)}
}

func cpuTimeOf(pid int) time.Duration {
	return server{Cmd: &exec.Cmd{Process: &os.Process{Pid: pid}}}.cpuTime()
}

func churn(port, connections int) {
	const width = 20
	var clients sync.WaitGroup
	for range width {
		clients.Go(func() {
			for range connections / width {
				conn := must(net.Dial("tcp", fmt.Sprint("127.0.0.1:", port)))
				must(io.ReadFull(conn, make([]byte, len("hello"))))
				check(conn.Close())
			}
		})
	}
	clients.Wait()
}
