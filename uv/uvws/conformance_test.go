package uvws_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvws"
)

// The cases here follow the sections of the Autobahn test suite, and are run against an echo.
// Its sections 12 and 13 are about compression, which is declined.

// An exchange is what a peer sends, and what it must get back. Unless the last of that is a
// close frame, the peer then closes with 1000.
type exchange struct {
	send, want []frame
	err        error
}

func frames(list ...frame) []frame { return list }

func echoed(list ...frame) exchange { return exchange{send: list, want: list} }

// refused is bad frames between a message that is still echoed, and a ping that is ignored.
func refused(code uvws.Code, err error, bad ...frame) exchange {
	return exchange{slices.Concat(frames(text("before")), bad, frames(ping("after"))), frames(text("before"), closeWith(code, "")), err}
}

func violation(bad ...frame) exchange { return refused(uvws.ProtocolError, uvws.ErrProtocol, bad...) }
func badText(bad ...frame) exchange   { return refused(uvws.InvalidData, uvws.ErrNotUTF8, bad...) }

// fragments splits a message into frames of size bytes.
func fragments(message frame, size int) (list []frame) {
	for piece := range slices.Chunk([]byte(message.data), size) {
		list = append(list, rest(string(piece)).unfinished())
	}
	list[0].op, list[len(list)-1].more = message.op, false
	return list
}

// conform runs each case on both sides, with its bytes in one write and then one by one.
func conform(t *testing.T, cases map[string]exchange) {
	for name, e := range cases {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(t *testing.T, open opener) {
				e.run(open(t, uvws.Config{}, echoByEvents), 0)
				if !testing.Short() {
					e.run(open(t, uvws.Config{}, echoByEvents), 40)
				}
			})
		})
	}
}

// run has each of the first few bytes read by itself.
func (e exchange) run(p *peer, single int) {
	if len(e.want) == 0 || e.want[len(e.want)-1].op != ws.OpClose {
		e.send, e.want = append(slices.Clip(e.send), closeWith(1000, "")), append(slices.Clip(e.want), closeWith(1000, ""))
	}
	data := p.encode(e.send...)
	for ; single > 0 && len(data) > 0; single, data = single-1, data[1:] {
		testkit.Must(p.Write(data[:1]))
		on(p.loop, turns)
	}
	testkit.Must(p.Write(data))
	p.expect(e.want...)
	assert.ErrorIs(p.t, p.expectEnd().Err, e.err)
}

func TestFraming(t *testing.T) {
	cases := map[string]exchange{"the wrong masking": violation(frame{op: ws.OpText, data: "x", wrongMask: true})}
	for _, size := range []int{0, 1, 125, 126, 127, 128, 65_521, 65_532, 65_535, 65_536, 200_003} {
		cases[fmt.Sprint(size, " bytes")] = echoed(text(strings.Repeat("*", size)), binary(string(testkit.Noise(size))))
	}
	conform(t, cases)
}

func TestALengthWithItsTopBitSetIsRefused(t *testing.T) {
	onBothSides(t, func(t *testing.T, open opener) {
		p := open(t, uvws.Config{}, echoByEvents)
		header := p.encode(binary("").claiming(1 << 20))
		header[2] |= 0x80
		testkit.Must(p.Write(header))
		p.expect(closeWith(uvws.ProtocolError, ""))
		assert.ErrorIs(t, p.expectEnd().Err, uvws.ErrProtocol)
	})
}

func TestPingsAndPongs(t *testing.T) {
	longest := string(testkit.Noise(125))
	conform(t, map[string]exchange{
		"each ping is answered in order": {send: frames(ping(""), ping("\x00\xff"), ping(longest)), want: frames(pong(""), pong("\x00\xff"), pong(longest))},
		"a pong that nobody asked for":   {send: frames(pong(""), pong("x"), ping("y")), want: frames(pong("y"))},
		"a ping of 126 bytes":            violation(ping(longest + "x")),
		"a pong of 126 bytes":            violation(pong(longest + "x")),
	})
}

func TestReservedBits(t *testing.T) {
	cases := map[string]exchange{}
	for i, op := range []ws.OpCode{ws.OpText, ws.OpText, ws.OpBinary, ws.OpText, ws.OpPong, ws.OpPing, ws.OpClose} {
		cases[fmt.Sprint(i+1)] = violation(frame{op: op, rsv: byte(i + 1)})
	}
	conform(t, cases)
}

func TestReservedOpcodes(t *testing.T) {
	cases := map[string]exchange{}
	for _, op := range []ws.OpCode{3, 4, 5, 6, 7, 11, 12, 13, 14, 15} {
		cases[fmt.Sprint(op)] = violation(frame{op: op, data: strings.Repeat("x", int(op%2))})
	}
	conform(t, cases)
}

func TestFragmentation(t *testing.T) {
	conform(t, map[string]exchange{
		"two messages in fragments": {
			send: slices.Concat(fragments(text("first"), 2), fragments(binary("\xffsecond"), 3)), want: frames(text("first"), binary("\xffsecond")),
		},
		"control frames between fragments": {
			send: frames(text("a").unfinished(), ping("1"), rest("b").unfinished(), pong("x"), ping("2"), rest("c")),
			want: frames(pong("1"), pong("2"), text("abc")),
		},
		"empty fragments": {
			send: frames(text("").unfinished(), rest("").unfinished(), rest(""), text("").unfinished(), rest("x").unfinished(), rest("")),
			want: frames(text(""), text("x")),
		},
		"a close between fragments":     {send: frames(text("a").unfinished(), closeWith(1000, ""), rest("b")), want: frames(closeWith(1000, ""))},
		"a fragmented ping":             violation(ping("a").unfinished(), rest("b")),
		"a fragmented pong":             violation(pong("a").unfinished(), rest("b")),
		"a fragmented close":            violation(closeWith(1000, "").unfinished(), rest("b")),
		"a last fragment of nothing":    violation(rest("a"), text("b")),
		"a middle fragment of nothing":  violation(rest("a").unfinished(), rest("b")),
		"a new message inside another":  violation(text("a").unfinished(), text("b")),
		"binary that continues as text": violation(binary("a").unfinished(), text("b").unfinished(), rest("c")),
	})
}

func TestUTF8(t *testing.T) {
	const valid = "\x00\x7f\u0080\u07ff\u0800\ud7ff\ue000\ufffd\ufffe\uffff\U00010000\U0010ffff κόσμε"
	cases := map[string]exchange{
		"valid":                     echoed(text(valid)),
		"valid in fragments of 1":   {send: fragments(text(valid), 1), want: frames(text(valid))},
		"valid in fragments of 3":   {send: fragments(text(valid), 3), want: frames(text(valid))},
		"binary is not checked":     echoed(binary("\xc0\xaf\xff")),
		"before the last fragment":  {frames(text("é\xf4").unfinished(), rest("\x90").unfinished()), frames(closeWith(1007, "")), uvws.ErrNotUTF8},
		"before the end of a frame": {frames(text("é\xed\xa0").claiming(100)), frames(closeWith(1007, "")), uvws.ErrNotUTF8},
		"cut by an empty fragment":  badText(text("\xe2\x82").unfinished(), rest("")),
	}
	for name, invalid := range map[string]string{
		"a lone continuation": "a\x80b", "a lone start": "\xc3 ", "a cut character": "a\xf0\x9f\x98", "an impossible byte": "\xfe",
		"an overlong slash": "\xc0\xaf", "an overlong zero": "\xe0\x80\x80", "a surrogate": "\xed\xa0\x80",
		"a surrogate pair": "\xed\xa0\xbd\xed\xb8\x80", "past the last character": "\xf4\x90\x80\x80", "five bytes": "\xf8\x88\x80\x80\x80",
	} {
		cases[name], cases[name+" in fragments"] = badText(text(invalid)), badText(fragments(text(invalid), 1)...)
	}
	conform(t, cases)
}

func TestCloseHandling(t *testing.T) {
	cases := map[string]exchange{
		"nothing after a close is answered": {
			send: frames(text("a"), closeWith(1000, ""), ping("b"), text("c"), closeWith(1001, ""), frame{op: 3}), want: frames(text("a"), closeWith(1000, "")),
		},
		"a long echo comes before the close": echoed(text(strings.Repeat("x", 256<<10)), closeWith(1000, "")),
		"no payload":                         echoed(frame{op: ws.OpClose}),
		"one byte":                           violation(frame{op: ws.OpClose, data: "a"}),
		"the longest reason":                 {send: frames(closeWith(1000, strings.Repeat("r", 123))), want: frames(closeWith(1000, ""))},
		"a reason that is too long":          violation(closeWith(1000, strings.Repeat("r", 124))),
		"a reason that is not UTF-8":         badText(closeWith(1000, "\xed\xa0\x80")),
	}
	for _, code := range []uvws.Code{1000, 1001, 1002, 1003, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 3000, 3999, 4000, 4999} {
		cases[fmt.Sprint("valid ", code)] = echoed(closeWith(code, ""))
	}
	for _, code := range []uvws.Code{0, 999, 1004, 1005, 1006, 1015, 1016, 1100, 2000, 2999, 5000, 65535} {
		cases[fmt.Sprint("invalid ", code)] = violation(closeWith(code, ""))
	}
	conform(t, cases)
}

func TestLargeAndManyMessages(t *testing.T) {
	size := uvws.DefaultMaxMessageBytes
	if testing.Short() {
		size = 1 << 20
	}
	large, medium := binary(string(testkit.Noise(size))), text(strings.Repeat("€", 100_000))
	cases := map[string]exchange{
		"the largest message": echoed(large),
		"large fragments":     {send: fragments(large, size/3), want: frames(large)},
		"small fragments":     {send: fragments(medium, 64), want: frames(medium)},
		"many messages":       echoed(slices.Repeat(frames(text(""), text("sixteen bytes..."), binary(large.data[:1024])), 300)...),
	}
	for name, e := range cases {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(t *testing.T, open opener) { e.run(open(t, uvws.Config{}, echoByEvents), 0) })
		})
	}
}

func TestFramesThatComeWithTheHandshakeAreDelivered(t *testing.T) {
	for name, echo := range map[string]use{"events": echoByEvents, "iteration": echoByIteration} {
		t.Run(name, func(t *testing.T) {
			onBothSides(t, func(t *testing.T, open opener) {
				long := binary(string(testkit.Noise(20_000)))
				p := open(t, uvws.Config{}, echo, text("first"), long, text("la").unfinished())
				p.send(rest("st"), closeWith(4000, "bye"))
				p.expect(text("first"), long, text("last"), closeWith(4000, ""))
				require.Equal(t, uvws.Status{Code: 4000, Reason: "bye"}, p.expectEnd())
				on(p.loop, func(*uv.Task) { assert.Equal(t, uvws.Code(4000), p.ours.Status().Code) })
			})
		})
	}
}
