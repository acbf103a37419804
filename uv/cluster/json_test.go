package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// travels sends what from points to, receives it as another type, and holds both ends to
// what encoding/json does. That is what the other process has, if its build is older.
func travels(t *testing.T, from any, to reflect.Type) {
	t.Helper()
	expected, refusal := json.Marshal(from)
	payload, err := appendJSON(nil, from)
	if require.IsType(t, refusal, err, "%T", from); err != nil {
		return
	}
	require.Equal(t, string(expected), string(payload), "%T", from)

	want, got := reflect.New(to).Interface(), reflect.New(to).Interface()
	refusal, err = json.Unmarshal(payload, want), decodeJSON(payload, got)
	clear(payload) // the channel reuses it
	if require.IsType(t, refusal, err, "%s as a %v", expected, to); err == nil {
		require.Equal(t, want, got, "%s", expected)
	}
}

func agrees[R, S any](t *testing.T, message S) {
	t.Helper()
	travels(t, &message, reflect.TypeFor[R]())
}

func same[T any](t *testing.T, messages ...T) {
	t.Helper()
	for _, message := range messages {
		agrees[T](t, message)
	}
}

type (
	Inner  struct{ A, Hidden, Twice int }
	Beside struct{ Twice, B int }
	tagged struct {
		Inner
		Beside
		Hidden  string
		Renamed int   `json:"name"`
		Skipped int   `json:"-"`
		Empty   []int `json:",omitempty"`
	}
	chain struct{ Next *chain }
)

// A level is a TextMarshaler, and a stamp a Marshaler only where it has an address.
type (
	level int16
	stamp struct{ Text string }
)

func (l level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "<%d>", l), nil }

func (l *level) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "<%d>", l)
	return err
}

var errStamp = errors.New("a bad stamp")

func (s *stamp) MarshalJSON() ([]byte, error) {
	switch s.Text {
	case "fail":
		return nil, errStamp
	case "garble":
		return []byte("{"), nil
	case "panic":
		panic(errStamp)
	}
	return json.MarshalIndent([]string{s.Text}, "", " ")
}

func (s *stamp) UnmarshalJSON(p []byte) error {
	s.Text = string(p)
	return nil
}

func TestOddMessagesFollowEncodingJSON(t *testing.T) {
	type note struct{ Text string }
	for _, text := range []string{"", "\x00\x7f\"\\/\b\f\n", "<&>\u2028\u2029", "é😀\ufffd", "\xff\xed\xa0\x80\xc3"} {
		for _, padding := range []int{0, 31, 70_000} {
			same(t, note{strings.Repeat("a", padding) + text + text})
		}
	}
	same(t, []int(nil), []int{})
	same(t, map[string]int(nil), map[string]int{})
	same(t, tagged{Empty: []int{}}, tagged{Inner{1, 2, 3}, Beside{4, 5}, "6", 7, 8, []int{9}})
	same(t, struct{ Shown, private int }{1, 2})
	same(t, struct {
		Never chan int `json:"-"`
	}{})
	same(t, (*int)(nil), new(0))
	same(t, math.Copysign(0, -1), 1e-7, 1e21, math.MaxFloat64, math.SmallestNonzeroFloat64)
	same[uint64](t, math.MaxUint64)
	same[any](t, nil, math.MinInt64, []byte("a"), (*stamp)(nil), []any{true, map[string]any{"a": nil}}, errStamp)
	same(t, json.RawMessage(nil), json.RawMessage(` {"a" : "<"} `))
	same[json.Number](t, "", "1.50", "1e400")
	same(t, time.Time{}, time.Unix(1e9, 5).UTC(), time.Unix(1e9, 0).In(time.FixedZone("", -12600)))
	same(t, map[netip.Addr]*big.Int{netip.IPv6Loopback(): big.NewInt(-1)})
}

func TestAnotherTypeAtTheOtherEnd(t *testing.T) {
	type older struct{ NAME, Gone int }
	agrees[tagged](t, older{1, 2})
	agrees[older](t, tagged{Renamed: 1, Empty: []int{1}})
	agrees[[2]int](t, []int{1, 2, 3})
	for _, message := range []any{nil, true, -1, 300, 1.5, 1e300, "a", "YQ==", []int{1}, older{}} {
		agrees[uint8](t, message)
		agrees[float32](t, message)
		agrees[string](t, message)
		agrees[[]byte](t, message)
		agrees[older](t, message)
		agrees[error](t, message)
		agrees[map[int]int](t, message)
	}
}

type (
	Outer    struct{ *unnamed }
	unnamed  struct{ A int }
	appended int
)

func (appended) AppendText(p []byte) ([]byte, error) { return append(p, "text"...), nil }

func TestQuirksFollowEncodingJSON(t *testing.T) {
	same[float32](t, math.MaxFloat32, 7.038531e-26)
	same(t, struct{ *Outer }{&Outer{&unnamed{1}}})
	same(t, map[*big.Int]int{big.NewInt(1): 1})
	same[any](t, map[*big.Int]int{big.NewInt(1): 1})
	same(t, map[string][1]stamp{"a": {{"b"}}})
	same(t, struct {
		Level level `json:",string"`
	}{1})
	same(t, map[float64]int{1.5: 1})
	same(t, map[appended]appended{1: 2})
	agrees[map[float64]int](t, map[string]int{"1.5": 1})
}

func TestRefusalsFollowEncodingJSON(t *testing.T) {
	type (
		list  []list
		table map[string]table
	)
	ring, nested, self := new(chain), list{nil}, table{}
	ring.Next, nested[0], self["self"] = ring, nested, self
	same(t, ring)
	same[any](t, ring, nested, self)
	same(t, nested)
	same(t, self)
	same(t, math.NaN(), math.Inf(1))
	same(t, func() {})
	same(t, 1i)
	same[json.Number](t, "a")
	same(t, json.RawMessage("{"))
	same(t, time.Unix(1e12, 0))
	same(t, stamp{"fail"}, stamp{"garble"})
	same(t, struct{ Never []chan int }{}, struct{ Never []chan int }{make([]chan int, 1)})

	_, err := appendMessage(nil, stamp{"fail"})
	assert.ErrorIs(t, err, errStamp)
	assert.PanicsWithValue(t, errStamp, func() { _, _ = appendMessage(nil, stamp{"panic"}) })
}

func TestDepthIsLimited(t *testing.T) {
	const deepest = 10_000
	var message *chain
	for range deepest {
		message = &chain{message}
	}
	payload, err := appendMessage(nil, message)
	require.NoError(t, err)
	assert.NoError(t, decode(payload, new(chain)))
	_, err = appendMessage(nil, &chain{message})
	assert.ErrorContains(t, err, "max depth")

	payload = []byte(strings.Repeat(`{"Next":`, 100*deepest))
	assert.ErrorContains(t, decode(payload, new(chain)), "max depth")
	assert.ErrorContains(t, decode(payload, new(any)), "max depth")
	assert.ErrorContains(t, decode(payload, new(Inner)), "max depth")
}
