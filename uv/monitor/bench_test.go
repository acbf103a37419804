package monitor_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

// BenchmarkImmediate is the cost of one immediate, in batches of 100, under each tool.
func BenchmarkImmediate(b *testing.B) {
	for name, tool := range map[string]struct {
		start  func(*uv.Loop)
		option uv.Option
	}{
		"off":          {},
		"Measure":      {start: func(l *uv.Loop) { testkit.Must(monitor.Measure(l, 10*time.Millisecond)) }},
		"Watch":        {start: func(l *uv.Loop) { testkit.Must(monitor.Watch(l, time.Second, nil)) }},
		"Trace":        {start: func(l *uv.Loop) { testkit.Must(monitor.Trace(l, io.Discard)) }},
		"TrackOrigins": {option: monitor.TrackOrigins()},
	} {
		b.Run(name, func(b *testing.B) {
			require.NoError(b, uv.Run(func(l *uv.Loop) {
				if tool.start != nil {
					tool.start(l)
				}
				left := b.N
				var step func()
				step = func() {
					left--
					if left > 0 {
						l.SetImmediate(step)
					}
				}
				for range 100 {
					step()
				}
			}, tool.option))
		})
	}
}
