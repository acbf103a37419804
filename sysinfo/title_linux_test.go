package sysinfo_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/sysinfo"
)

func TestTitle(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "the command line is the emulator's")
	if !testkit.Isolated(t) {
		return
	}
	args := fmt.Sprint(os.Args)
	assert.Equal(t, os.Args[0], must(sysinfo.Title()))
	require.NoError(t, sysinfo.SetTitle("a new title"))
	assert.Equal(t, "a new title", must(sysinfo.Title()))
	assert.Equal(t, "a new title", strings.TrimRight(string(must(os.ReadFile("/proc/self/cmdline"))), "\x00"))
	require.NoError(t, sysinfo.SetTitle("a) 1 2 3 4"))
	assert.InEpsilon(t, testkit.Memory("VmRSS"), must(sysinfo.ResidentMemory()), 0.5)
	require.NoError(t, sysinfo.SetTitle(strings.Repeat("x", 1<<16)))
	assert.Len(t, must(sysinfo.Title()), len(strings.Join(os.Args, " ")))
	assert.Equal(t, args, fmt.Sprint(os.Args))
}
