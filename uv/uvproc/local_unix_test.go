//go:build unix

package uvproc_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvproc"
)

func TestInputHasTheValuesOfItsFirstUser(t *testing.T) {
	piped, w := pipe(t)
	testkit.Must(w.WriteString("data"))
	testkit.Must(0, w.Close())
	for _, input := range []*os.File{piped, fileWith(t, []byte("data"))} {
		redirect(t, &os.Stdin, input)
		var who uv.Local[string]
		var seen []string
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			note := func() {
				name, _ := who.Get(l)
				seen = append(seen, name)
			}
			who.Run(l, "first", func() { uvproc.Stdin(l).OnEnd(note) })
			who.Run(l, "second", func() { uvproc.Stdin(l).OnData(func([]byte) { note() }) })
		})
		assert.Equal(t, []string{"first", "first"}, seen, input.Name())
	}
}
