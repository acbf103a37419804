package uvdns_test

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/dns/dnsmessage"

	"github.com/go-libuv/libuv/internal/dnstest"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvdns"
)

var mismatches = map[string]func(m *message){
	"id":            func(m *message) { m.ID++ },
	"a query":       func(m *message) { m.Response = false },
	"operation":     func(m *message) { m.OpCode = 2 },
	"name":          func(m *message) { m.Questions[0].Name = name("other.test.") },
	"type":          func(m *message) { m.Questions[0].Type = dnsmessage.TypeMX },
	"class":         func(m *message) { m.Questions[0].Class = dnsmessage.ClassCHAOS },
	"no question":   func(m *message) { m.Questions = nil },
	"two questions": func(m *message) { m.Questions = append(m.Questions, m.Questions[0]) },
	"bare denial":   func(m *message) { m.Questions, m.RCode = nil, dnsmessage.RCodeNameError },
}

func sendMismatch(r *request, spoil func(*message)) {
	reply := r.Reply(record(r.Name(), forged))
	spoil(reply)
	r.Send(reply)
}

func TestWhatIsNotTheReplyIsIgnored(t *testing.T) {
	requireGood(t, serve(t, func(r *request) {
		for _, spoil := range mismatches {
			sendMismatch(r, spoil)
		}
		whole := dnstest.Pack(r.Reply(record(r.Name(), forged)))
		for _, length := range []int{0, 1, 2, 11, 12, 15} {
			r.SendBytes(whole[:length])
		}
		stranger := testkit.Must(net.Dial("udp", r.From.String()))
		defer stranger.Close()
		testkit.Must(stranger.Write(whole))

		reply := r.Reply(record("HOST.test.", good))
		reply.Questions[0].Name = name("hOsT.TEST.")
		r.Send(reply)
		r.Answer(forged)
	}))
}

func TestAMismatchOverTCPIsMalformed(t *testing.T) {
	for kind, spoil := range mismatches {
		_, err := resolveA(t, serve(t, overTCP(func(r *request) { sendMismatch(r, spoil) })), "host.test")
		assert.ErrorIs(t, err, uvdns.ErrMalformed, kind)
	}
}

func chainOf(links int) (answers []dnsmessage.Resource) {
	owner := "host.test."
	for i := range links {
		next := fmt.Sprint("link", i, ".test.")
		answers, owner = append(answers, alias(owner, next)), next
	}
	return append(answers, record(owner, good))
}

func TestOnlyRecordsOfTheNameOrItsAliasesCount(t *testing.T) {
	type answers = []dnsmessage.Resource
	chaos := record("host.test.", forged)
	chaos.Header.Class = dnsmessage.ClassCHAOS
	backwards := chainOf(3)
	slices.Reverse(backwards)
	for kind, c := range map[string]struct {
		answers answers
		err     error
	}{
		"longest chain":  {answers: chainOf(16)},
		"backwards":      {answers: backwards},
		"among others":   {answers: append(chainOf(1), record("other.test.", forged), alias("other.test.", "other.test."), chaos)},
		"another name":   {answers{record("other.test.", forged)}, uvdns.ErrNoData},
		"another type":   {answers{record("host.test.", &dnsmessage.AAAAResource{})}, uvdns.ErrNoData},
		"Unicode's case": {answers{record("hoſt.test.", forged)}, uvdns.ErrNoData},
		"broken chain":   {answers{alias("host.test.", "a.test."), record("b.test.", forged)}, uvdns.ErrNoData},
		"own alias":      {answers{alias("host.test.", "host.test.")}, uvdns.ErrMalformed},
		"loop":           {answers{alias("host.test.", "a.test."), alias("a.test.", "b.test."), alias("b.test.", "a.test.")}, uvdns.ErrMalformed},
		"too long":       {chainOf(17), uvdns.ErrMalformed},
	} {
		found, err := resolveA(t, serve(t, func(r *request) {
			reply := r.Reply(c.answers...)
			reply.Additionals = answers{record(r.Name(), forged)}
			r.Send(reply)
		}), "host.test")
		assert.ErrorIs(t, err, c.err, kind)
		if c.err == nil {
			assert.Equal(t, goodAddrs, found, kind)
		}
	}
}

func TestCNAMEIsTheFirstAliasOnly(t *testing.T) {
	r := serve(t, func(r *request) { r.Send(r.Reply(chainOf(2)...)) })
	found, err := await(t, func(l *uv.Loop) *uv.Promise[[]string] { return r.ResolveCNAME(t.Context(), l, "host.test") })
	require.NoError(t, err)
	assert.Equal(t, []string{"link0.test"}, found)
}

func TestMalformedRepliesFailTheServer(t *testing.T) {
	const answerSize = 16 // with its name compressed
	raw := func(size int) func(*request) {
		return func(r *request) {
			r.Answer(&dnsmessage.UnknownResource{Type: dnsmessage.TypeA, Data: make([]byte, size)}, good)
		}
	}
	edited := func(edit func(p []byte) []byte) func(*request) {
		return func(r *request) { r.SendBytes(edit(dnstest.Pack(r.Reply(record(r.Name(), forged))))) }
	}
	for kind, handle := range map[string]func(*request){
		"short address": raw(3),
		"long address":  raw(5),
		"cut":           edited(func(p []byte) []byte { return p[:len(p)-1] }),
		"false count":   edited(func(p []byte) []byte { p[6] = 0xff; return p }),
		"false extras":  edited(func(p []byte) []byte { p[11] = 1; return p }),
		"pointer loop":  edited(func(p []byte) []byte { p[len(p)-answerSize+1] = byte(len(p) - answerSize); return p }),
	} {
		_, err := resolveA(t, serve(t, handle), "host.test")
		assert.ErrorIs(t, err, uvdns.ErrMalformed, kind)
		requireGood(t, serve(t, handle, answerWell))
	}
}

func TestANameInAReplyIsOnlyAName(t *testing.T) {
	for _, bad := range []string{"<script>.test.", "a\r\nb.test.", "a\x00.test.", "$(id).test.", "a b.test."} {
		r := serve(t, func(r *request) { r.Answer(&dnsmessage.PTRResource{PTR: name(bad)}) })
		_, err := await(t, func(l *uv.Loop) *uv.Promise[[]string] { return r.ResolvePTR(t.Context(), l, "192.0.2.1") })
		assert.ErrorIs(t, err, uvdns.ErrMalformed, bad)
	}
}

func TestRandomDamageGivesAResultOrAKnownError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	r := serve(t, func(r *request) {
		p := dnstest.Pack(r.Reply(alias(r.Name(), "a.test."), record("a.test.", good),
			record("a.test.", &dnsmessage.MXResource{MX: name("mail.test.")}),
			record("a.test.", &dnsmessage.TXTResource{TXT: []string{"one", "two"}})))
		question := len(dnstest.Pack(r.Reply()))
		for range 1 + random.IntN(3) {
			p[question+random.IntN(len(p)-question)] = byte(random.IntN(1 << (1 + random.IntN(8))))
		}
		r.SendBytes(p)
	})
	outcomes := map[string]int{}
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		for range 500 {
			found, err := r.ResolveMX(t.Context(), l, "host.test").Await(tk)
			assert.Equal(t, err == nil, len(found) > 0)
			outcome := "found"
			if err != nil {
				outcome, _, _ = strings.Cut(err.(*net.DNSError).Err, ":") //nolint:errorlint // it is never wrapped
			}
			outcomes[outcome]++
		}
	})
	assert.Len(t, outcomes, 3)
	for _, outcome := range []string{"found", uvdns.ErrMalformed.Error(), uvdns.ErrNoData.Error()} {
		assert.Positive(t, outcomes[outcome], outcome)
	}
}
