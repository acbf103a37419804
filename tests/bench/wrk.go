package main

import (
	"cmp"
	"fmt"
	"log"
	"os/exec"
	"strings"
	"time"
)

// requests is what wrk asks of a server, over 100 connections.
type requests struct {
	protocol, path    string
	headers           []string
	pipelined, posted int
	warmUp            int // in seconds, if more than one
}

var (
	noKeepAlive    = []string{"Connection: close"}
	browserHeaders = []string{
		"Connection: keep-alive",
		`sec-ch-ua: "Chromium";v="140", "Not=A?Brand";v="24"`,
		"sec-ch-ua-mobile: ?0",
		`sec-ch-ua-platform: "Linux"`,
		"User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
		"Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
		"Sec-Fetch-Site: same-origin",
		"Sec-Fetch-Mode: navigate",
		"Accept-Encoding: gzip, deflate, br, zstd",
		"Accept-Language: en-GB,en;q=0.9",
		"Cookie: session=6f1c2d9e8b7a45f0a3c1d2e4b5a69788; theme=dark",
	}
)

func (requests) lacks() string {
	if _, err := exec.LookPath("wrk"); err != nil {
		return "wrk"
	}
	return ""
}

func (r requests) on(who contender) strain {
	s := startServer(who, r.protocol)
	defer s.stop()
	return r.against(s)
}

func (r requests) against(s server) strain {
	r.send(s, cmp.Or(r.warmUp, 1))
	before := s.cpuTime()
	count, latency := r.send(s, *seconds)
	return strain{float64(s.cpuTime()-before) / float64(time.Microsecond) / count, latency / 1e3}
}

func (r requests) send(s server, seconds int) (count, latency float64) {
	args := []string{"wrk", "-t1", "-c100", fmt.Sprint("-d", seconds), "-s", "server/load.lua"}
	for _, header := range r.headers {
		args = append(args, "-H", header)
	}
	output := string(must(onCore(1, append(args, s.url+"/"+r.path, "--", fmt.Sprint(max(r.pipelined, 1)), fmt.Sprint(r.posted))...).Output()))
	_, result, _ := strings.Cut(output, "result")
	var failures int
	must(fmt.Sscan(result, &count, &latency, &failures))
	if failures > 0 {
		log.Fatalf("bench: %s failed requests:\n%s", s.Args, output)
	}
	return count, latency
}
