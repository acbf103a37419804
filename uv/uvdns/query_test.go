package uvdns_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

func overTCP(handle func(*request)) func(*request) {
	return func(r *request) {
		if r.Conn == nil {
			r.Truncate()
		} else {
			handle(r)
		}
	}
}

func failing(rcode dnsmessage.RCode) func(*request) { return func(r *request) { r.Fail(rcode) } }

func TestErrorsCanBeToldApart(t *testing.T) {
	causes := []error{
		uvdns.ErrNotFound, uvdns.ErrNoData, uvdns.ErrTimeout, uvdns.ErrRefused, uvdns.ErrServerFailure,
		uvdns.ErrMalformed, uvdns.ErrBadName, libuv.ECONNREFUSED,
	}
	withAuthority := func(bodies ...dnsmessage.ResourceBody) func(*request) {
		return func(r *request) {
			reply := r.Reply()
			reply.RecursionAvailable = false
			for _, body := range bodies {
				reply.Authorities = append(reply.Authorities, record("test.", body))
			}
			r.Send(reply)
		}
	}
	ns, soa := &dnsmessage.NSResource{NS: name("ns.test.")}, &dnsmessage.SOAResource{NS: name("."), MBox: name(".")}
	for kind, c := range map[string]struct {
		handle func(*request)
		cause  error
	}{
		"no name":     {failing(dnsmessage.RCodeNameError), uvdns.ErrNotFound},
		"no data":     {withAuthority(), uvdns.ErrNoData},
		"zone's word": {withAuthority(ns, soa), uvdns.ErrNoData},
		"referral":    {withAuthority(ns), uvdns.ErrRefused},
		"refused":     {failing(dnsmessage.RCodeRefused), uvdns.ErrRefused},
		"bad format":  {failing(dnsmessage.RCodeFormatError), uvdns.ErrRefused},
		"failure":     {failing(dnsmessage.RCodeServerFailure), uvdns.ErrServerFailure},
		"odd code":    {failing(9), uvdns.ErrServerFailure},
		"silence":     {ignore, uvdns.ErrTimeout},
		"TCP silence": {overTCP(ignore), uvdns.ErrTimeout},
		"TCP hang-up": {overTCP(func(r *request) { _ = r.Conn.Close() }), uvdns.ErrMalformed},
		"TCP cut":     {overTCP(func(r *request) { _, _ = r.Conn.Write([]byte{0, 9, 1}); _ = r.Conn.Close() }), uvdns.ErrMalformed},
		"TCP empty":   {overTCP(func(r *request) { r.SendBytes(nil) }), uvdns.ErrMalformed},
		"never whole": {(*request).Truncate, uvdns.ErrMalformed},
		"no server":   {nil, libuv.ECONNREFUSED},
	} {
		t.Run(kind, func(t *testing.T) {
			r, timesOut := serve(t, c.handle), errors.Is(c.cause, uvdns.ErrTimeout)
			if c.handle == nil {
				r.Servers[0] = deadServer(t)
			} else if timesOut {
				r.Timeout = brief
			}
			_, err := resolveA(t, r, "Host.test")
			for _, cause := range causes {
				assert.Equal(t, errors.Is(cause, c.cause), errors.Is(err, cause), "%v is %v", err, cause)
			}
			var e *net.DNSError
			require.ErrorAs(t, err, &e)
			assert.ErrorContains(t, err, "lookup Host.test on "+r.Servers[0]+": ")
			assert.Equal(t, slices.Contains(causes[:2], c.cause), e.IsNotFound)
			assert.Equal(t, timesOut, e.Timeout())
			assert.Equal(t, timesOut || c.handle == nil || errors.Is(c.cause, uvdns.ErrServerFailure), e.Temporary())
		})
	}
}

func TestServersAreAskedInRounds(t *testing.T) {
	asked := newTally[string]()
	noting := func(server string, handle func(*request)) func(*request) {
		return func(r *request) { asked <- server; handle(r) }
	}
	r := serve(t, noting("a", failing(dnsmessage.RCodeServerFailure)), noting("b", failing(dnsmessage.RCodeRefused)))
	r.Servers, r.Tries = slices.Insert(r.Servers, 0, deadServer(t)), 3
	assert.ErrorIs(t, testkit.ErrorOf(resolveA(t, r, "host.test")), uvdns.ErrRefused)
	assert.Equal(t, "ababab", strings.Join(asked.all(), ""))

	r.Tries = 0
	assert.Error(t, testkit.ErrorOf(resolveA(t, r, "host.test")))
	assert.Equal(t, "abab", strings.Join(asked.all(), ""))

	for _, denial := range []dnsmessage.RCode{dnsmessage.RCodeNameError, dnsmessage.RCodeSuccess} {
		assert.Error(t, testkit.ErrorOf(resolveA(t, serve(t, noting("a", failing(denial)), noting("b", answerWell)), "host.test")))
		assert.Equal(t, []string{"a"}, asked.all(), "a denial is an answer")
	}
}

func TestLostRepliesAreAskedForAgain(t *testing.T) {
	lost := 0
	r := serve(t, ignore, func(r *request) {
		lost++
		if lost > 2 {
			answerWell(r)
		}
	})
	r.Timeout, r.Tries = brief, 1000
	requireGood(t, r)
}

// eventually asks with a longer timeout each time, until a busy machine makes no difference.
func eventually(t *testing.T, r uvdns.Resolver) (err error) {
	for r.Timeout = brief; r.Timeout < patient/4; r.Timeout *= 2 {
		_, err = resolveA(t, r, "host.test")
		if !errors.Is(err, uvdns.ErrTimeout) {
			break
		}
	}
	return err
}

func TestOnlyMismatchesAreMoreThanSilence(t *testing.T) {
	assert.ErrorIs(t, eventually(t, serve(t, func(r *request) { sendMismatch(r, mismatches["name"]) })), uvdns.ErrMalformed)
}

func TestEDNS(t *testing.T) {
	unlessPlain := func(handle func(*request)) func(*request) {
		return func(r *request) {
			if len(r.Additionals) == 0 {
				answerWell(r)
				return
			}
			assert.Equal(t, dnsmessage.TypeOPT, r.Additionals[0].Header.Type)
			assert.EqualValues(t, 1232, r.Additionals[0].Header.Class, "the size offered")
			handle(r)
		}
	}
	for _, handle := range []func(*request){
		failing(dnsmessage.RCodeFormatError),
		failing(dnsmessage.RCodeNotImplemented),
		overTCP(failing(dnsmessage.RCodeFormatError)),
		func(r *request) {
			r.Send(&message{Header: dnsmessage.Header{ID: r.ID, Response: true, RCode: dnsmessage.RCodeFormatError}})
		},
		func(r *request) {
			reply := r.Reply()
			reply.Additionals = r.Additionals
			assert.NoError(t, reply.Additionals[0].Header.SetEDNS0(512, 16, false)) // BADVERS
			r.Send(reply)
		},
	} {
		asked := newTally[bool]()
		requireGood(t, serve(t, unlessPlain(func(r *request) { asked <- true; handle(r) })))
		assert.NotEmpty(t, asked.all())
	}
	behindFirewall := serve(t, unlessPlain(ignore))
	behindFirewall.Tries = 2
	assert.NoError(t, eventually(t, behindFirewall))
}

func TestALargeReplyComesOverTCPInPieces(t *testing.T) {
	var want [][]string
	var records []dnsmessage.Resource
	for i := range 240 {
		want = append(want, []string{fmt.Sprintf("%255d", i)})
		records = append(records, record("host.test.", &dnsmessage.TXTResource{TXT: want[i]}))
	}
	r := serve(t, func(r *request) {
		reply := r.Reply(records...)
		reply.Truncated = r.Conn == nil
		p := dnstest.Pack(reply)
		if reply.Truncated {
			r.SendBytes(p[:512]) // in the middle of a record
			return
		}
		p = append(binary.BigEndian.AppendUint16(nil, uint16(len(p))), p...)
		for _, piece := range [][]byte{p[:1], p[1:3], p[3:1000], p[1000:]} {
			testkit.Must(r.Conn.Write(piece))
		}
	})
	found, err := await(t, func(l *uv.Loop) *uv.Promise[[][]string] { return r.ResolveTXT(t.Context(), l, "host.test") })
	require.NoError(t, err)
	assert.Equal(t, want, found)
}

// Each loop must end long before its queries would time out.
func TestAQueryEndsWithItsContextOrItsLoop(t *testing.T) {
	cause := errors.New("no longer wanted")
	for _, transport := range []func(func(*request)) func(*request){overTCP, func(h func(*request)) func(*request) { return h }} {
		ctx, cancel := context.WithCancelCause(t.Context())
		r := serve(t, transport(func(*request) { cancel(cause) }))
		testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
			for _, result := range testkit.Must(uv.AllSettled(l, burst(ctx, l, r, 500)...).Await(tk)) {
				assert.ErrorIs(t, result.Err, cause)
			}
			assert.ErrorIs(t, testkit.ErrorOf(r.ResolveA(ctx, l, "host.test").Await(tk)), cause)
		})

		life, stop := context.WithCancelCause(t.Context())
		r = serve(t, transport(func(*request) { stop(cause) }))
		assert.ErrorIs(t, uv.Run(func(l *uv.Loop) { burst(life, l, r, 500) }, uv.WithContext(life)), cause)
	}
}

func TestOptionsComeFromResolvConfUnlessTheyAreSet(t *testing.T) {
	asked := newTally[bool]()
	r := serve(t, func(r *request) { asked <- true; r.Fail(dnsmessage.RCodeRefused) })
	uvdns.SetResolvConf(t, "options timeout:30 attempts:4\nnameserver "+r.Servers[0])
	for want, r := range map[int]uvdns.Resolver{4: {}, 3: {Tries: 3}, 2: {Servers: r.Servers}} {
		assert.ErrorIs(t, testkit.ErrorOf(resolveA(t, r, "host.test")), uvdns.ErrRefused)
		assert.Len(t, asked.all(), want)
	}
}

func TestQueriesThatShareASocketKeepTheirOwnValues(t *testing.T) {
	var user uv.Local[int]
	for _, handle := range []func(*request){answerWell, overTCP(answerWell)} {
		r, heard := serve(t, handle), 0
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			for i := range 50 {
				user.Run(l, i, func() {
					r.ResolveA(t.Context(), l, "host.test").OnSettled(func(_ []netip.Addr, err error) {
						value, _ := user.Get(l)
						assert.NoError(t, err)
						assert.Equal(t, i, value)
						heard++
					})
				})
			}
		})
		assert.Equal(t, 50, heard)
	}
}
