package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestItPrintsTheMemoryAndThenTheFolder(t *testing.T) {
	assert.Regexp(t, `^memory: \d+ MiB\n\.: \d+ MiB\n$`, string(testkit.Must(testkit.Program(t, ".").Output())))
}
