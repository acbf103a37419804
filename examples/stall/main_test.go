package main

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// firstLine is a log that keeps one line, and drops those that come while it is unread.
type firstLine chan string

func (f firstLine) Write(line []byte) (int, error) {
	select {
	case f <- string(line):
	default:
	}
	return len(line), nil
}

func TestTheWatchdogReportsAListenerWhileItStalls(t *testing.T) {
	log, warning := make(firstLine, 1), ""
	uvtest.Run(t, func(l *uv.Loop) {
		takeOrder(l, slog.New(slog.NewTextHandler(log, nil)), func(string) { warning = <-log })
	}, uvtest.VirtualTime())
	assert.Regexp(t, "level=WARN .* the loop", warning)
}
