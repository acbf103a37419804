package handles_test

import (
	"bytes"
	"fmt"
	"log"
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

func ExampleAsync() {
	loop, err := libuv.NewLoop()
	check(err)
	var async *handles.Async
	async, err = handles.NewAsync(loop, func() {
		fmt.Println("woken")
		check(async.Close(nil))
	})
	check(err)
	go func() { check(async.Send()) }()
	_, err = loop.Run(libuv.RunDefault)
	check(err)
	check(loop.Close())
	// Output: woken
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// An echo server and its client, on one loop.
func ExampleTCP() {
	loop, err := libuv.NewLoop()
	check(err)
	server, err := handles.NewTCP(loop)
	check(err)
	check(server.Bind(netip.MustParseAddrPort("127.0.0.1:0"), 0))
	check(server.Listen(128, func(err error) {
		check(err)
		conn, err := handles.NewTCP(loop)
		check(err)
		check(server.Accept(conn))
		check(server.Close(nil))
		check(conn.ReadStart(func(p []byte, err error) {
			if err != nil {
				check(conn.Close(nil))
				return
			}
			_, err = conn.Write(bytes.Clone(p), check) // p is the loop's
			check(err)
		}))
	}))

	address, err := server.LocalAddr()
	check(err)
	client, err := handles.NewTCP(loop)
	check(err)
	_, err = client.Connect(address, func(err error) {
		check(err)
		_, err = client.Write([]byte("hello"), check)
		check(err)
		check(client.ReadStart(func(p []byte, err error) {
			fmt.Println(string(p), err)
			check(client.Close(nil))
		}))
	})
	check(err)

	_, err = loop.Run(libuv.RunDefault)
	check(err)
	check(loop.Close())
	// Output: hello <nil>
}
