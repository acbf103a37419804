package looptest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/uv/looptest"
)

// Any text is refused with a place, or gives scenarios that print and read back
// the same.
func FuzzParse(f *testing.F) {
	f.Add([]byte("\ufeff" + sample + "\r\n" + sample))
	f.Add([]byte(looptest.LibuvCases()[0].JSON()))
	for seed := range uint64(5) {
		f.Add([]byte(looptest.Generate(seed).JSON()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		scenarios, err := looptest.Parse("s.json", data)
		if err != nil {
			require.ErrorAs(t, err, new(*looptest.MalformedError))
		}
		for _, s := range scenarios {
			require.Equal(t, s.JSON(), parse(t, s.JSON())[0].JSON())
			_, err := s.JavaScript()
			require.Equal(t, s.IsLibuv(), err != nil)
		}
	})
}
