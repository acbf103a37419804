// Chat passes each line that a client sends on to all the others. The room needs no
// lock, as only one task runs at a time.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvnet"
)

// A guest who falls this many bytes behind is dropped, rather than hold up the room.
const maxBehind = 1 << 20

type room struct {
	guests map[*uvnet.Socket]bool
	joined int
}

func (r *room) tell(speaker *uvnet.Socket, line string) {
	for guest := range r.guests {
		if guest == speaker {
			continue
		}
		if _, err := guest.Send([]byte(line + "\n")); err != nil || guest.Buffered() > maxBehind {
			guest.Close()
		}
	}
}

func (r *room) admit(s *uvnet.Socket) {
	r.joined++
	name := fmt.Sprint("guest", r.joined)
	r.guests[s] = true
	r.tell(nil, name+" joined")
	uv.Async(s.Loop(), func(*uv.Task) (struct{}, error) {
		for lines := bufio.NewScanner(s.Reader()); lines.Scan(); {
			r.tell(s, name+": "+lines.Text())
		}
		s.Close()
		delete(r.guests, s)
		r.tell(s, name+" left")
		return struct{}{}, nil
	})
}

func main() {
	addr := flag.String("addr", "localhost:7000", "the `address` to listen on")
	flag.Parse()
	err := uv.Run(func(l *uv.Loop) {
		r := &room{guests: map[*uvnet.Socket]bool{}}
		server, err := uvnet.Listen(l, "tcp", *addr, r.admit)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("listening on", server.Addr())
	})
	if err != nil {
		log.Fatal(err)
	}
}
