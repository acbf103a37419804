package sysinfo_test

import (
	"fmt"
	"io/fs"
	"log"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/sysinfo"
)

func must[T any](value T, err error) T { return testkit.Must(value, err) }

func ExampleInterfaceAddresses() {
	addresses, err := sysinfo.InterfaceAddresses()
	if err != nil {
		log.Fatal(err)
	}
	for _, address := range addresses {
		if address.Prefix.Addr() == netip.MustParseAddr("127.0.0.1") {
			fmt.Println(address.Prefix, address.Internal)
		}
	}
	// Output: 127.0.0.1/8 true
}

func TestSystem(t *testing.T) {
	testkit.NoLeaks(t)
	assert.Equal(t, must(os.Hostname()), must(sysinfo.Hostname()))
	assert.Regexp(t, `^\d+\.\d+`, must(sysinfo.Uname()).Release)
	assert.Positive(t, must(sysinfo.Uptime()))
	assert.GreaterOrEqual(t, sysinfo.LoadAverage()[2], 0.0)

	cpus := must(sysinfo.CPUs())
	assert.Positive(t, cpus[0].User+cpus[0].Idle)
	assert.Positive(t, sysinfo.Parallelism())
	assert.LessOrEqual(t, sysinfo.Parallelism(), runtime.NumCPU())

	assert.Positive(t, sysinfo.FreeMemory())
	assert.Less(t, sysinfo.FreeMemory(), sysinfo.TotalMemory())
	if available, err := sysinfo.AvailableMemory(); testkit.Since(t, 45, err) {
		assert.Positive(t, available)
	}
}

func TestResidentMemory(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "/proc/self/stat has no sizes")
	resident := must(sysinfo.ResidentMemory())
	assert.Greater(t, resident, uint64(1<<20))
	limit := sysinfo.ConstrainedMemory()
	assert.True(t, limit == 0 || limit > resident)
}

func TestClocks(t *testing.T) {
	before, start := time.Now().Truncate(time.Microsecond), libuv.Hrtime()
	sysinfo.Sleep(1500 * time.Microsecond)
	assert.GreaterOrEqual(t, libuv.Hrtime()-start, 2*time.Millisecond)
	now := must(sysinfo.TimeOfDay())
	tick := testkit.ByPlatform(0, 20*time.Millisecond) // by which Go's clock may lag
	assert.WithinRange(t, now, before, time.Now().Add(tick))
	if now, err := sysinfo.Realtime(); testkit.Since(t, 45, err) {
		assert.WithinRange(t, now, before, time.Now().Add(tick))
		assert.Greater(t, must(sysinfo.Monotonic()), start)
	}
}

func TestEnvironment(t *testing.T) {
	const name = "GOUV_TEST_VARIABLE"
	t.Setenv(name, "")
	assert.Empty(t, must(sysinfo.Getenv(name)))
	long := strings.Repeat("x", 5000)
	require.NoError(t, sysinfo.Setenv(name, long))
	assert.Equal(t, long, must(sysinfo.Getenv(name)))
	assert.Equal(t, long, os.Getenv(name))
	assert.Contains(t, must(sysinfo.Environ()), name+"="+long)
	require.NoError(t, sysinfo.Unsetenv(name))
	assert.ErrorIs(t, testkit.ErrorOf(sysinfo.Getenv(name)), libuv.ENOENT)
	assert.Empty(t, os.Getenv(name))
	assert.ErrorIs(t, sysinfo.Setenv(name, "a\x00b"), libuv.EINVAL)
	assert.ErrorIs(t, sysinfo.Setenv("a=b", "c"), libuv.EINVAL)

	dir := t.TempDir()
	t.Setenv(testkit.ByPlatform("HOME", "USERPROFILE"), dir)
	t.Setenv(testkit.ByPlatform("TMPDIR", "TMP"), dir+string(filepath.Separator))
	assert.Equal(t, dir, must(sysinfo.HomeDir()))
	assert.Equal(t, dir, must(sysinfo.TempDir()))
}

func TestProcess(t *testing.T) {
	assert.Equal(t, [2]int{os.Getpid(), os.Getppid()}, [2]int{sysinfo.Pid(), sysinfo.ParentPid()})
	assert.Equal(t, must(os.Executable()), must(sysinfo.Executable()))
	assert.Positive(t, must(sysinfo.ProcessUsage()).MaxResidentKiB)
	if usage, err := sysinfo.ThreadUsage(); testkit.Since(t, 50, err) {
		assert.LessOrEqual(t, usage.MinorFaults, must(sysinfo.ProcessUsage()).MinorFaults)
	}

	t.Chdir(t.TempDir())
	deep := filepath.Join(must(syscall.Getwd()), strings.Repeat("directory/", testkit.ByPlatform(90, 10)))
	assert.ErrorIs(t, sysinfo.Chdir(deep), fs.ErrNotExist)
	require.NoError(t, os.MkdirAll(deep, 0o700))
	require.NoError(t, sysinfo.Chdir(deep))
	assert.Equal(t, deep, must(sysinfo.Cwd()))
}

func TestPriority(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	require.NoError(t, sysinfo.SetPriority(os.Getpid(), sysinfo.PriorityLow))
	assert.Equal(t, sysinfo.PriorityLow, must(sysinfo.Priority(os.Getpid())))
	assert.ErrorIs(t, sysinfo.SetPriority(os.Getpid(), 99), libuv.EINVAL)
}
