package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const nodeWithGet contender = "Node, http.get"

var wholeService = topic{sections: []section{
	loads{title: "A whole service", rows: []load{
		{name: "service", traffic: serviceCalls{described: 500}, peers: []rival{{node, 2}, {nodeWithGet, 2}, {netHTTP, 1.2}}},
		{name: "service-16KiB", traffic: serviceCalls{described: 16 * kib}, peers: []rival{{node, 0}, {nodeWithGet, 0}, {netHTTP, 0}}},
	}, note: "The programs are in `service/`. The upstream server shares wrk's core, and the log goes to a file."},
}}

// serviceCalls is requests for an item whose description has so many bytes.
type serviceCalls struct{ described int }

var serviceProgram = sync.OnceValue(func() string { return build("bench-service", `go build -o "$0" ./service`) })

func (serviceCalls) lacks() string { return requests{}.lacks() }

func (c serviceCalls) on(who contender) strain {
	folder := must(os.MkdirTemp("", "bench"))
	defer os.RemoveAll(folder)
	check(os.WriteFile(filepath.Join(folder, "42.json"), must(json.Marshal(map[string]any{
		"name": "Kettle", "description": strings.Repeat("It boils. ", c.described/10), "tags": []string{"kitchen", "steel", "cordless"},
	})), 0o600))
	upstream := start(onCore(1, goServer(), string(ours), "http"), "http")
	defer upstream.stop()

	program := []string{serviceProgram(), string(who)}
	if client, ok := map[contender]string{node: "fetch", nodeWithGet: "http.get"}[who]; ok {
		program = []string{*nodePath, "service/service.js", client}
	}
	log := must(os.Create(filepath.Join(folder, "log")))
	defer log.Close()
	command := onCore(0, append(program, upstream.url, folder)...)
	command.Stderr = log
	s := start(command, "http")
	defer s.stop()
	// V8 takes a few seconds to compile this much code.
	return requests{path: "items/42", warmUp: 4}.against(s)
}
