package adapter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

func TestAScenarioThatBuildsTooMuchIsRefused(t *testing.T) {
	testkit.NoLeaks(t)
	repeat := func(times int, ops string) string {
		return fmt.Sprintf(`{"op": "repeat", "times": %d, "do": [%s]}`, times, ops)
	}
	const pending = `{"op": "promise", "id": "p"}, `
	long := strings.Repeat("x", 1<<20)
	for _, c := range []struct{ name, main, want string }{
		{"doubling lists", pending + repeat(60, `{"op": "allSettled", "id": "p", "of": ["p", "p"]}`), "67108864 bytes in all"},
		{"a long value that comes last", pending + `{"op": "race", "id": "q", "of": ["p"]}, ` +
			repeat(10, `{"op": "any", "id": "q", "of": ["q", "q"]}, {"op": "then", "id": "q", "on": "q"}`) +
			`, {"op": "reject", "id": "p", "reason": "` + long + `"}`, "67108864 bytes in all"},
		{"nested repeats", repeat(1<<30, repeat(1<<30, "")), "the limit is 1000000 ops"},
		{"requests", repeat(1<<30, `{"op": "io", "do": []}`), "50000 at once"},
		{"a long trace", repeat(100, `{"op": "log", "text": "`+long+`"}`), "the trace grows too long"},
	} {
		if testing.Short() && c.name == "requests" {
			continue // it makes 50,000 requests
		}
		s := testkit.Must(looptest.Parse("s.json", []byte(`{"version": 2, "main": [`+c.main+`]}`)))[0]
		err := s.Run(t.Context(), adapter.Runner(uv.Node11), func(string) {})
		assert.ErrorContains(t, err, c.want, c.name)
		assert.ErrorAs(t, err, new(*looptest.MalformedError), c.name)
	}
}
