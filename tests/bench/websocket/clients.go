package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gobwas/ws"
)

// A client sends one message again and again, and checks that it gets the same.
type client struct {
	conn       net.Conn
	reader     *bufio.Reader
	frame      []byte
	text, read []byte
	latencies  []time.Duration
}

func connect(url string, count, size int) (clients []*client) {
	text := bytes.Repeat([]byte("x"), size)
	for range count {
		conn, _, _, err := ws.Dial(context.Background(), url)
		conn = must(conn, err)
		frame := ws.MustCompileFrame(ws.MaskFrame(ws.NewTextFrame(text)))
		clients = append(clients, &client{conn: conn, reader: bufio.NewReader(conn), frame: frame, text: text, read: make([]byte, size)})
	}
	return clients
}

// receive reads that many messages, and notes how long they have taken since start.
func (c *client) receive(messages int, start time.Time) {
	for messages > 0 {
		header := must(ws.ReadHeader(c.reader))
		if header.OpCode == ws.OpPing {
			must(c.conn.Write(ws.MustCompileFrame(ws.MaskFrame(ws.NewPongFrame(nil)))))
			continue
		}
		must(io.ReadFull(c.reader, c.read))
		if header.Length != int64(len(c.text)) || !bytes.Equal(c.read, c.text) {
			log.Fatal("the server sent something else")
		}
		messages--
	}
	c.latencies = append(c.latencies, time.Since(start))
}

// load prints how many messages the server sent in d, and the 99th percentile of latency in nanoseconds.
func load(clients []*client, bursts bool, d time.Duration) {
	end, messagesEach := time.Now().Add(d), 1
	var running sync.WaitGroup
	if bursts {
		messagesEach = burstMessages
		for start := time.Now(); start.Before(end); start = time.Now() {
			must(clients[0].conn.Write(clients[0].frame))
			for _, c := range clients {
				running.Go(func() { c.receive(burstMessages, start) })
			}
			running.Wait()
		}
	} else {
		for _, c := range clients {
			running.Go(func() {
				for start := time.Now(); start.Before(end); start = time.Now() {
					must(c.conn.Write(c.frame))
					c.receive(1, start)
				}
			})
		}
		running.Wait()
	}
	var latencies []time.Duration
	for _, c := range clients {
		latencies, c.latencies = append(latencies, c.latencies...), nil
	}
	slices.Sort(latencies)
	fmt.Println(len(latencies)*messagesEach, latencies[len(latencies)*99/100].Nanoseconds())
}
