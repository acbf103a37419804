package blocking

import (
	"bufio"
	"context"
	"crypto/tls"
	"database/sql"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func waits(t *uv.Task, group *sync.WaitGroup) {
	time.Sleep(time.Second)     // want `^time.Sleep blocks the loop: use l.Sleep\(d\).Await\(t\), or l.SetTimeout$`
	group.Wait()                // want `sync.WaitGroup.Wait blocks the loop: await promises with uv.All`
	exec.Command("ls").Output() // want `exec.Cmd.Output blocks the loop: use uvexec.Run`
	group.Add(1)
	time.Now()
}

func silenced(t *uv.Task) {
	time.Sleep(1) //uvvet:ignore a slow callback is what this shows
	time.Sleep(2) // want `time.Sleep`
	//uvvet:ignore
	time.Sleep(3)
	time.Sleep(4) // want `time.Sleep`
}

func network(t *uv.Task, host string, udp *net.UDPConn, tcp *net.TCPConn) {
	conn, _ := net.Dial("tcp", host)          // want `net.Dial blocks the loop: use uvnet.Dial`
	conn.Read(nil)                            // want `net.Conn.Read blocks the loop: use a socket of package uvnet`
	conn.Write(nil)                           // want `net.Conn.Write blocks`
	tcp.Write(nil)                            // want `net.TCPConn.Write blocks`
	udp.ReadFromUDP(nil)                      // want `net.UDPConn.ReadFromUDP blocks`
	tls.Dial("tcp", host, nil)                // want `tls.Dial blocks the loop: use uvnet.DialTLS`
	new(net.Dialer).Dial("tcp", host)         // want `net.Dialer.Dial blocks`
	net.LookupHost(host)                      // want `net.LookupHost blocks the loop: use package uvdns`
	net.DefaultResolver.LookupMX(nil, host)   // want `net.Resolver.LookupMX blocks`
	net.ResolveTCPAddr("tcp", host)           // want `net.ResolveTCPAddr blocks`
	net.ResolveTCPAddr("tcp", "localhost:80") // want `net.ResolveTCPAddr blocks`
	listener, _ := net.Listen("tcp", ":0")
	listener.Accept()                  // want `net.Listener.Accept blocks the loop: use uvnet.Listen`
	http.Serve(listener, nil)          // want `http.Serve blocks the loop: use uvhttp.Listen`
	go http.ListenAndServe(":80", nil) // on a goroutine
}

func networkThatDoesNotWait(t *uv.Task, socket *uvnet.Socket, unknown net.Conn, udp *net.UDPConn) {
	host, port, _ := net.SplitHostPort("[::1]:80")
	net.JoinHostPort(net.ParseIP(host).To16().String(), port)
	net.ParseCIDR(host)
	net.ResolveUDPAddr("udp", "127.0.0.1:53")
	net.ResolveTCPAddr("tcp", ":80")
	socket.Conn().Read(nil)
	conn := socket.Conn()
	conn.Write(nil)
	unknown.Read(nil)
	udp.Write(nil)
	udp.Close()
}

var shared = &http.Client{Timeout: time.Second}

type service struct{ plain, ours *http.Client }

func newService(l *uv.Loop) *service {
	return &service{plain: &http.Client{Transport: &http.Transport{}}, ours: uvhttp.Client(l)}
}

func (s *service) clients(t *uv.Task, r *http.Request, unknown *http.Client) {
	http.Get("/")                      // want `http.Get blocks the loop: use uvhttp.Client\(l\)`
	http.DefaultClient.Do(r)           // want `http.Client.Do blocks`
	http.DefaultTransport.RoundTrip(r) // want `http.RoundTripper.RoundTrip blocks the loop: wrap it with uvhttp.OffLoopTransport`
	shared.Get("/")                    // want `http.Client.Get blocks`
	s.plain.Do(r)                      // want `http.Client.Do blocks`

	s.ours.Do(r)
	unknown.Do(r)
	(&http.Client{Transport: uvhttp.NewTransport(t.Loop())}).Do(r)
	later := &http.Client{}
	later.Transport = uvhttp.NewTransport(t.Loop())
	later.Do(r)
	http.NewRequest("GET", "/", nil)
}

func database(t *uv.Task, ctx context.Context, db *sql.DB, tx *sql.Tx) {
	db.QueryRow("").Scan()              // want `sql.Row.Scan blocks the loop: call it in uv.Go, or in uv.GoOn`
	rows, _ := db.QueryContext(ctx, "") // want `sql.DB.QueryContext blocks`
	rows.Next()                         // want `sql.Rows.Next blocks`
	tx.Commit()                         // want `sql.Tx.Commit blocks`

	sql.Open("", "")
	db.SetMaxOpenConns(1)
	db.Stats()
	uv.Go(t.Loop(), func(ctx context.Context) (sql.Result, error) { return db.ExecContext(ctx, "") }).Await(t)
}

var input = bufio.NewScanner(os.Stdin)

func readers(t *uv.Task, socket *uvnet.Socket) {
	input.Scan()         // want `bufio.Scanner.Scan blocks the loop: read from uvproc.Stdin`
	io.ReadAll(os.Stdin) // want `io.ReadAll blocks the loop: read from uvproc.Stdin`
	pipe, _ := net.Pipe()
	bufio.NewReader(pipe).ReadString(0) // want `bufio.Reader.ReadString blocks the loop: use a socket`

	bufio.NewScanner(socket.Conn()).Scan()
	io.ReadAll(socket.Reader())
}
