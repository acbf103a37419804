package uv_test

import (
	"log"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// logLines gets what the default logger writes.
type logLines chan string

func (lines logLines) Write(p []byte) (int, error) {
	lines <- string(p)
	return len(p), nil
}

func captureLog(t *testing.T) logLines {
	lines, usual := make(logLines, 10), log.Writer()
	log.SetOutput(lines)
	t.Cleanup(func() { log.SetOutput(usual) })
	return lines
}

func holdAcrossAnAwait(mu *sync.Mutex, tk *uv.Task) {
	mu.Lock()
	_, _ = testkit.Never(tk.Loop()).Await(tk)
}

func wantTheLock(mu *sync.Mutex) {
	mu.Lock()
	defer mu.Unlock()
}

func TestABlockedLoopSaysSoOnce(t *testing.T) {
	uv.SetCheckPeriod(t, time.Millisecond)
	for name, schedule := range schedulers {
		lines, l := captureLog(t), testkit.StartLoop(t)
		var mu sync.Mutex
		require.NoError(t, l.Post(func() {
			testkit.Task(l, func(tk *uv.Task) { holdAcrossAnAwait(&mu, tk) })
			schedule(l, func() { wantTheLock(&mu) })
		}))
		assert.Regexp(t, `ERROR uv: a callback has blocked the loop.*stack=".*wantTheLock.*tasks="1 at .*holdAcrossAnAwait`, <-lines, name)
		time.Sleep(20 * time.Millisecond)
		mu.Unlock()
		testkit.On(l, func(*uv.Task) bool { return true })
		assert.Empty(t, lines, name)
	}
}

func TestTheWatchdogLeavesABusyOrIdleLoopAlone(t *testing.T) {
	uv.SetCheckPeriod(t, time.Millisecond)
	lines, l := captureLog(t), testkit.StartLoop(t)
	testkit.On(l, func(*uv.Task) bool {
		for start := time.Now(); time.Since(start) < 50*time.Millisecond; {
			continue
		}
		return true
	})
	assert.Eventually(t, func() bool { return !l.WatchdogIsArmed() }, time.Minute, time.Millisecond)
	assert.Empty(t, lines)
}
