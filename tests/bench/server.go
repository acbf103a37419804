package main

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	goNet    contender = "Go's net"
	netHTTP  contender = "net/http"
	fastHTTP contender = "fasthttp"
	bridged  contender = "go-libuv, Bridge"
	gnet     contender = "gnet"
	offLoop  contender = "go-libuv, OffLoop"
)

// A server is a running program that wrk can load.
type server struct {
	*exec.Cmd
	url string
}

func startServer(who contender, protocol string) server {
	program := []string{goServer(), string(who), protocol}
	switch who {
	case node:
		program = []string{*nodePath, "server/server.js", protocol}
	case plainC:
		program = []string{cServer()}
	}
	command := onCore(0, program...)
	command.Env = append(os.Environ(), "BENCH_PEM="+identity())
	if protocol == "tcp" {
		protocol = "http"
	}
	return start(command, protocol)
}

// start runs a server, and waits until it has printed its port.
func start(command *exec.Cmd, scheme string) server {
	s := server{Cmd: command}
	output := must(s.StdoutPipe())
	check(s.Start())
	var port int
	must(fmt.Fscanln(output, &port))
	s.url = fmt.Sprint(scheme, "://127.0.0.1:", port)
	return s
}

func onCore(core int, program ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), "taskset", append([]string{"-c", fmt.Sprint(core)}, program...)...)
	command.Stderr = os.Stderr
	return command
}

// cpuTime counts all of its threads.
func (s server) cpuTime() time.Duration {
	var now unix.Timespec
	check(unix.ClockGettime(int32(^s.Process.Pid<<3|2), &now)) // as clock_getcpuclockid does
	return time.Duration(now.Nano())
}

func (s server) stop() {
	check(s.Process.Kill())
	_ = s.Wait()
}

var cServer = sync.OnceValue(func() string { return compileC("server", "c/server.c") })

var goServer = sync.OnceValue(func() string { return build("bench-server", `go build -o "$0" ./server`) })

// identity is a file with a self-signed certificate and its key.
var identity = sync.OnceValue(func() string {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(24 * time.Hour), IsCA: true, BasicConstraintsValid: true,
		Subject: pkix.Name{CommonName: "bench"},
	}
	path := must(filepath.Abs(filepath.Join(cache, "bench.pem")))
	check(os.WriteFile(path, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})...), 0o600))
	return path
})
