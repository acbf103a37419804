package monitor_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvnet"
)

func active(l *uv.Loop) monitor.Resources {
	return testkit.Must(monitor.Active(context.Background(), l))
}

// line returns the number of its caller's line.
func line() int {
	_, _, number, _ := runtime.Caller(1)
	return number
}

func untilStopped(ctx context.Context) (int, error) {
	<-ctx.Done()
	return 0, nil
}

func TestActiveListsEachKindWithItsLine(t *testing.T) {
	type c struct {
		kind       string
		keepsAlive bool
		line       int
		create     func(*uv.Loop)
	}
	ctx := t.Context()
	for _, c := range []c{
		{"timeout", true, line(), func(l *uv.Loop) { l.SetTimeout(time.Hour, nothing) }},
		{"timeout", false, line(), func(l *uv.Loop) { l.SetTimeout(time.Hour, nothing).Unref() }},
		{"timeout", true, line(), func(l *uv.Loop) { l.Sleep(time.Hour) }},
		{"timeout", true, line(), func(l *uv.Loop) { testkit.Never(l).Timeout(time.Hour) }},
		{"interval", true, line(), func(l *uv.Loop) { l.SetInterval(time.Hour, nothing) }},
		{"immediate", true, line(), func(l *uv.Loop) { l.SetImmediate(nothing) }},
		{"immediate", false, line(), func(l *uv.Loop) { l.SetImmediate(nothing).Unref() }},
		{"hold", true, line(), func(l *uv.Loop) { l.Hold() }},
		{"post", true, line(), func(l *uv.Loop) { _ = l.Post(nothing) }},
		{"goroutine", true, line(), func(l *uv.Loop) { uv.Go(l, untilStopped) }},
		{"work", true, line(), func(l *uv.Loop) { uv.Work(l, untilStopped) }},
		{"task", false, line(), func(l *uv.Loop) { uv.Async(l, testkit.Never(l).Await) }},
		{"task", true, line(), func(l *uv.Loop) { testkit.Task(l, func(tk *uv.Task) { _, _ = testkit.Never(l).AwaitContext(ctx, tk) }) }},
		{"fs", true, line(), func(l *uv.Loop) { testkit.Must(reqs.Stat(".").Start(l.Raw(), func(fs.FileInfo, error) {})) }},
		{"work", true, line(), func(l *uv.Loop) { uvfs.ReadFile(l, "doc.go") }},
		{"timer", false, line(), func(l *uv.Loop) { testkit.Must(handles.NewTimer(l.Raw())) }},
		{"timer", true, line(), func(l *uv.Loop) { _ = testkit.Must(handles.NewTimer(l.Raw())).Start(time.Hour, 0, nothing) }},
		{"idle", true, line(), func(l *uv.Loop) { _ = testkit.Must(handles.NewIdle(l.Raw())).Close(nil) }},
		{"tcp", true, line(), func(l *uv.Loop) { testkit.Must(uvnet.Listen(l, "tcp", "127.0.0.1:0", func(*uvnet.Socket) {})) }},
	} {
		for _, tracked := range []uv.Option{nil, monitor.TrackOrigins()} {
			var got monitor.Resources
			run(t, func(l *uv.Loop) {
				assert.Empty(t, active(l))
				c.create(l)
				got = active(l)
				assert.Equal(t, c.keepsAlive, l.Raw().Alive(), "line %d", c.line)
				l.Stop()
			}, tracked)
			require.Len(t, got, 1, "line %d", c.line)
			assert.Equal(t, c.kind, got[0].Kind)
			assert.Equal(t, c.keepsAlive, got[0].KeepsAlive, "line %d", c.line)
			if tracked == nil {
				assert.Zero(t, got[0].Origin)
			} else {
				assert.Contains(t, got[0].String(), fmt.Sprintf("active_test.go:%d", c.line))
				assert.Equal(t, c.line, got[0].Origin.Line)
			}
		}
	}
}

func TestActiveForgetsWhatIsOver(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		l.Hold()()
		l.SetTimeout(time.Hour, nothing).Stop()
		for range 200 { // several blocks
			l.SetImmediate(nothing).Stop()
		}
		l.SetImmediate(nothing)
		assert.Len(t, active(l), 2, "the hold, whose release is a post, and one immediate")
		testkit.Must(uv.Go(l, func(context.Context) (int, error) { return 0, nil }).Await(tk))
		testkit.Must(uv.Work(l, func(context.Context) (int, error) { return 0, nil }).Await(tk))
		for range 2 { // a whole turn
			testkit.Must(l.Sleep(0).Await(tk))
		}
		assert.Empty(t, active(l))
	})
}

func TestActiveShowsWhereATaskAwaits(t *testing.T) {
	run(t, func(l *uv.Loop) {
		created := line() + 1
		uv.Async(l, func(tk *uv.Task) (int, error) {
			return testkit.Never(l).Await(tk)
		})
		task := active(l)[0]
		assert.Equal(t, []int{created, created, created + 1}, []int{task.Origin.Line, task.Function.Line, task.Awaiting.Line})
		assert.Equal(t, task.Function.Function, task.Awaiting.Function)
	}, monitor.TrackOrigins())
}

func TestAnAcceptedSocketHasItsServersOrigin(t *testing.T) {
	testkit.NoLeaks(t)
	l := testkit.Must(uv.Start(monitor.TrackOrigins()))
	accepted := make(chan struct{})
	listening := line() + 2
	address := testkit.On(l, func(*uv.Task) net.Addr {
		return testkit.Must(uvnet.Listen(l, "tcp", "127.0.0.1:0", func(s *uvnet.Socket) {
			s.OnData(func([]byte) {})
			close(accepted)
		})).Addr()
	})
	client := testkit.Must(net.Dial("tcp", address.String()))
	defer client.Close()
	<-accepted

	var details []string
	for _, r := range active(l).KeepingAlive() {
		details = append(details, r.Kind+" "+r.Detail)
		if r.Kind == "tcp" {
			assert.Equal(t, listening, r.Origin.Line)
		}
	}
	assert.ElementsMatch(t, []string{"uv.Start ", fmt.Sprint("tcp ", address), fmt.Sprint("tcp ", address, " to ", client.LocalAddr())}, details)
	l.Stop()
	require.NoError(t, l.Wait())
	_, err := client.Read(make([]byte, 1))
	assert.ErrorIs(t, err, io.EOF)
}

func TestActiveShowsAChildProcess(t *testing.T) {
	run(t, func(l *uv.Loop) {
		spawned := line() + 1
		uvexec.Run(l, uvexec.Shell("exit 0"))
		resources := active(l)
		assert.Regexp(t, `process pid \d+, created at`, resources.String())
		for _, r := range resources {
			assert.Equal(t, spawned, r.Origin.Line, r)
		}
	}, monitor.TrackOrigins())
}

func TestOriginsSurviveSweepsAndDoNotPileUp(t *testing.T) {
	run(t, func(l *uv.Loop) {
		fired := l.SetTimeout(0, nothing)
		created := line() + 1
		l.SetInterval(time.Millisecond, func() {
			before := testkit.LiveHeap()
			var kept []*uv.Timer // so that no address is used twice
			for range 30_000 {
				kept = append(kept, l.SetTimeout(time.Hour, nothing))
				kept[len(kept)-1].Stop()
			}
			assert.Less(t, testkit.LiveHeap()-before, int64(256<<10))
			refreshed := line() + 1
			fired.Refresh()
			var lines []int
			for _, r := range active(l) {
				lines = append(lines, r.Origin.Line)
			}
			assert.Equal(t, []int{created, refreshed}, lines)
			l.Stop()
		})
	}, monitor.TrackOrigins())
}

func TestActiveFromAnotherGoroutine(t *testing.T) {
	l := testkit.StartLoop(t)
	gate := make(chan struct{})
	require.NoError(t, l.Post(func() { <-gate }))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, testkit.ErrorOf(monitor.Active(ctx, l)), context.DeadlineExceeded)
	close(gate)
	assert.Equal(t, "Keeping the loop alive:\n  uv.Start", active(l).String())
}

func TestResourcesString(t *testing.T) {
	socket := monitor.Resource{Kind: "pipe", KeepsAlive: true, Detail: "a\nb", Origin: monitor.Place{File: "/src/main.go", Line: 3}}
	assert.Equal(t, `Keeping the loop alive:
  pipe "a\nb", created at /src/main.go:3
  pipe "a\nb", created at /src/main.go:3
  pipe "a\nb", created at /src/main.go:3
  and 97 more like that
Not keeping it alive:
  task`, append(slices.Repeat(monitor.Resources{socket}, 100), monitor.Resource{Kind: "task"}).String())
	assert.Equal(t, "Keeping the loop alive:\n  nothing", monitor.Resources(nil).String())
}

func TestRefusals(t *testing.T) {
	ended := testkit.StartLoop(t)
	ended.Stop()
	require.NoError(t, ended.Wait())
	for l, want := range map[*uv.Loop]string{nil: "nil loop", ended: uv.ErrStopped.Error()} {
		assert.ErrorContains(t, testkit.ErrorOf(monitor.Active(t.Context(), l)), want)
		assert.ErrorContains(t, testkit.ErrorOf(monitor.Measure(l, time.Second)), want)
		assert.ErrorContains(t, testkit.ErrorOf(monitor.Watch(l, time.Second, nil)), want)
		assert.ErrorContains(t, testkit.ErrorOf(monitor.Trace(l, io.Discard)), want)
	}
	assert.EqualError(t, testkit.ErrorOf(monitor.Measure(ended, 10)), "monitor.Measure: a resolution of 10ns is below 1ms")
	assert.EqualError(t, testkit.ErrorOf(monitor.Watch(ended, 0, nil)), "monitor.Watch: a threshold of 0s is below 1ms")
	assert.EqualError(t, testkit.ErrorOf(monitor.Trace(ended, nil)), "monitor.Trace: nil writer")
}
