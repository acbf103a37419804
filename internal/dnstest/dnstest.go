// Package dnstest is a name server on loopback, for tests and benchmarks. It is built
// on package net, so it owes nothing to the code that it tests.
package dnstest

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// A Request is a query, and the way to reply to it.
type Request struct {
	dnsmessage.Message
	From netip.AddrPort
	// Conn is the connection of a query over TCP, or nil. It stays open until either
	// side closes it.
	Conn net.Conn

	udp *net.UDPConn
}

// Name returns the question's name, with its final dot.
func (r *Request) Name() string { return r.Questions[0].Name.String() }

// Reply returns a recursive server's reply with those answers.
func (r *Request) Reply(answers ...dnsmessage.Resource) *dnsmessage.Message {
	header := dnsmessage.Header{ID: r.ID, Response: true, RecursionDesired: true, RecursionAvailable: true}
	return &dnsmessage.Message{Header: header, Questions: []dnsmessage.Question{r.Questions[0]}, Answers: answers}
}

// Answer sends a reply with a record of the question's name for each body.
func (r *Request) Answer(bodies ...dnsmessage.ResourceBody) {
	reply := r.Reply()
	for _, body := range bodies {
		reply.Answers = append(reply.Answers, Record(r.Name(), body))
	}
	r.Send(reply)
}

// Fail sends a reply with that code.
func (r *Request) Fail(rcode dnsmessage.RCode) {
	reply := r.Reply()
	reply.RCode = rcode
	r.Send(reply)
}

// Truncate sends a reply that says to ask over TCP.
func (r *Request) Truncate() {
	reply := r.Reply()
	reply.Truncated = true
	r.Send(reply)
}

// Send sends a message.
func (r *Request) Send(m *dnsmessage.Message) { r.SendBytes(Pack(m)) }

// SendBytes sends anything as a message.
func (r *Request) SendBytes(p []byte) {
	if r.Conn == nil {
		_, _ = r.udp.WriteToUDPAddrPort(p, r.From)
	} else {
		_, _ = r.Conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(p))), p...))
	}
}

// Pack returns the bytes of a message, and panics if it has none.
func Pack(m *dnsmessage.Message) []byte {
	p, err := m.Pack()
	if err != nil {
		panic(err)
	}
	return p
}

// Record returns a record of name, which has its final dot.
func Record(name string, body dnsmessage.ResourceBody) dnsmessage.Resource {
	header := dnsmessage.ResourceHeader{Name: dnsmessage.MustNewName(name), Class: dnsmessage.ClassINET}
	return dnsmessage.Resource{Header: header, Body: body}
}

// Start serves UDP and TCP on one port of host, until stop is called. The calls of
// handle never overlap.
func Start(host string, handle func(*Request)) (addr string, stop func(), err error) {
	udp, tcp, err := listen(host)
	if err != nil {
		return "", nil, err
	}
	s := &server{handle: handle}
	ctx, cancel := context.WithCancel(context.Background())
	s.running.Go(func() { s.serveUDP(udp) })
	s.running.Go(func() {
		for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
			s.running.Go(func() { s.serveTCP(ctx, conn) })
		}
	})
	return tcp.Addr().String(), func() {
		cancel()
		_, _ = udp.Close(), tcp.Close()
		s.running.Wait()
	}, nil
}

func listen(host string) (*net.UDPConn, net.Listener, error) {
	var failures []error
	for range 10 { // a port that is free for one protocol may not be for the other
		tcp, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
		if err != nil {
			return nil, nil, err
		}
		udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(tcp.Addr().(*net.TCPAddr).AddrPort()))
		if err == nil {
			return udp, tcp, nil
		}
		failures = append(failures, err, tcp.Close())
	}
	return nil, nil, errors.Join(failures...)
}

type server struct {
	mu      sync.Mutex
	handle  func(*Request)
	running sync.WaitGroup
}

func (s *server) serve(r *Request, p []byte) {
	if r.Unpack(p) == nil && len(r.Questions) == 1 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.handle(r)
	}
}

func (s *server) serveUDP(udp *net.UDPConn) {
	for p := make([]byte, 2048); ; {
		n, from, err := udp.ReadFromUDPAddrPort(p)
		if err != nil {
			return
		}
		s.serve(&Request{From: from, udp: udp}, p[:n])
	}
}

func (s *server) serveTCP(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for length := uint16(0); binary.Read(conn, binary.BigEndian, &length) == nil; {
		p := make([]byte, length)
		if _, err := io.ReadFull(conn, p); err == nil {
			s.serve(&Request{From: conn.RemoteAddr().(*net.TCPAddr).AddrPort(), Conn: conn}, p)
		}
	}
}
