package forks

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAnIsolatedHeapIsLeftOut(t *testing.T) {
	const (
		program = "00400000-00500000 r-xp 00000000 fe:00 12 /bin/program\n"
		arena   = "c000000000-c000400000 rw-p 00000000 00:00 0 \nc000400000-c004000000 ---p 00000000 00:00 0 [anon: Go: heap reservation]\n"
		libc    = "7f0000000000-7f0000100000 r-xp 00000000 fe:00 34 /lib/libc.so\n"
		inside  = 0xc000001000
		size    = 16 << 20
	)
	assert.Equal(t, span{0xc000000000, 0xc004000000}, heapIn(program+arena+libc, inside, size))
	for name, maps := range map[string]string{
		"no /proc":           "",
		"not mapped":         program + libc,
		"beside a library":   program + arena + "c005000000-c005100000 r-xp 00000000 fe:00 34 /lib/libc.so\n",
		"beside a sanitizer": program + arena + "c004000000-d000000000 rw-p 00000000 00:00 0 \n" + libc,
	} {
		assert.Zero(t, heapIn(maps, inside, size), name)
	}
}

func TestTheHeapIsLeftOutOnlyMeanwhile(t *testing.T) {
	if os.Getenv("GOUV_EMULATOR") == "qemu" {
		t.Skip("qemu ignores advice on memory")
	}
	marked := func() bool {
		mappings, err := os.ReadFile("/proc/self/smaps")
		require.NoError(t, err)
		return regexp.MustCompile(`VmFlags:.* dc`).Match(mappings)
	}
	if marked() {
		t.Skip("something else has marked memory as not to be forked")
	}
	during := false
	WithoutHeap(func() { during = marked() })
	if heap.span == (span{}) {
		t.Skip("the heap is beside other memory, as under a sanitizer")
	}
	assert.True(t, during)
	assert.False(t, marked())
}

func ExampleWithoutHeap() {
	WithoutHeap(func() { fmt.Println("C would fork here") })
	// Output: C would fork here
}
