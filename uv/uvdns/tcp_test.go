package uvdns_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

func TestOverlappingQueriesReuseConnections(t *testing.T) {
	clients := newTally[netip.AddrPort]()
	var held []*request // until every connection is busy
	r := serve(t, overTCP(func(r *request) {
		clients <- r.From
		held = append(held, r)
		if len(clients) >= uvdns.MaxSockets {
			for _, r := range held {
				echo(r)
			}
			held = nil
		}
	}))
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, fewEnough) })
	ports := clients.all()
	slices.SortFunc(ports, netip.AddrPort.Compare)
	assert.Less(t, len(slices.Compact(ports)), fewEnough)
}

func TestAConnectionThatIsGoodForOneQuery(t *testing.T) {
	used := map[netip.AddrPort]bool{}
	for kind, handle := range map[string]func(*request){
		"closed at once": func(r *request) { echo(r); _ = r.Conn.Close() },
		"answered twice": func(r *request) { echo(r); echo(r) },
		"closed by the next": func(r *request) {
			used[r.From] = !used[r.From]
			if used[r.From] {
				echo(r)
			} else {
				_ = r.Conn.Close()
			}
		},
	} {
		t.Run(kind, func(t *testing.T) {
			r := serve(t, overTCP(handle))
			testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, fewEnough) })
		})
	}
}

func TestAnIdleConnectionDoesNotBlockAServerThatTakesOneAtATime(t *testing.T) {
	var first *request
	r := serve(t, overTCP(func(r *request) {
		if first == nil {
			first = r
			return
		}
		echo(first)
		go func() {
			_, _ = first.Conn.Read(make([]byte, 1)) // until it is closed
			echo(r)
		}()
	}))
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) { requireEchoes(t, l, tk, r, 2) })
}
