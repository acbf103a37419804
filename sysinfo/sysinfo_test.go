package sysinfo_test

import (
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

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
	var kernel unix.Utsname
	var system unix.Sysinfo_t
	require.NoError(t, unix.Uname(&kernel))
	require.NoError(t, unix.Sysinfo(&system))
	assert.Equal(t, must(os.Hostname()), must(sysinfo.Hostname()))
	assert.Equal(t, unix.ByteSliceToString(kernel.Release[:]), must(sysinfo.Uname()).Release)
	assert.Positive(t, must(sysinfo.Uptime()))
	assert.GreaterOrEqual(t, sysinfo.LoadAverage()[2], 0.0)

	cpus := must(sysinfo.CPUs())
	assert.Positive(t, cpus[0].User+cpus[0].Idle)
	assert.Positive(t, sysinfo.Parallelism())
	assert.LessOrEqual(t, sysinfo.Parallelism(), runtime.NumCPU())

	assert.Positive(t, sysinfo.FreeMemory())
	assert.Less(t, sysinfo.FreeMemory(), sysinfo.TotalMemory())
	resident := must(sysinfo.ResidentMemory())
	assert.Greater(t, resident, uint64(1<<20))
	limit := sysinfo.ConstrainedMemory()
	assert.True(t, limit == 0 || limit > resident)
	if available, err := sysinfo.AvailableMemory(); testkit.Since(t, 45, err) {
		assert.Positive(t, available)
	}
}

func TestInterfaces(t *testing.T) {
	for _, want := range must(net.Interfaces()) {
		assert.Equal(t, want.Name, must(sysinfo.InterfaceName(uint32(want.Index))))
		assert.Equal(t, want.Name, must(sysinfo.InterfaceZone(uint32(want.Index))))
	}
	assert.ErrorIs(t, testkit.ErrorOf(sysinfo.InterfaceName(1<<30)), libuv.ENXIO)
	for _, address := range must(sysinfo.InterfaceAddresses()) {
		assert.Contains(t, fmt.Sprint(must(net.InterfaceAddrs())), address.Prefix.String())
	}
}

func TestClocks(t *testing.T) {
	before, start := time.Now().Truncate(time.Microsecond), libuv.Hrtime()
	sysinfo.Sleep(1500 * time.Microsecond)
	assert.GreaterOrEqual(t, libuv.Hrtime()-start, 2*time.Millisecond)
	now := must(sysinfo.TimeOfDay())
	assert.WithinRange(t, now, before, time.Now())
	if now, err := sysinfo.Realtime(); testkit.Since(t, 45, err) {
		assert.WithinRange(t, now, before, time.Now())
		assert.Greater(t, must(sysinfo.Monotonic()), start)
	}
}

func TestUsers(t *testing.T) {
	want, got := must(user.Current()), must(sysinfo.CurrentUser())
	assert.Equal(t, []string{want.Username, want.Uid, want.HomeDir}, []string{got.Name, strconv.Itoa(got.UID), got.Home})
	if same, err := sysinfo.LookupUser(got.UID); testkit.Since(t, 45, err) {
		assert.Equal(t, got, same)
		assert.ErrorIs(t, testkit.ErrorOf(sysinfo.LookupUser(1<<32)), libuv.ENOENT, "it must not wrap around to root")
		assert.Equal(t, must(user.LookupGroupId(want.Gid)).Name, must(sysinfo.LookupGroup(got.GID)).Name)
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

	t.Setenv("HOME", "/a/home")
	t.Setenv("TMPDIR", "/a/tmp/")
	assert.Equal(t, "/a/home", must(sysinfo.HomeDir()))
	assert.Equal(t, "/a/tmp", must(sysinfo.TempDir()))
}

func TestProcess(t *testing.T) {
	assert.Equal(t, [2]int{os.Getpid(), os.Getppid()}, [2]int{sysinfo.Pid(), sysinfo.ParentPid()})
	assert.Equal(t, must(os.Executable()), must(sysinfo.Executable()))
	assert.Positive(t, must(sysinfo.ProcessUsage()).MaxResidentKiB)
	if usage, err := sysinfo.ThreadUsage(); testkit.Since(t, 50, err) {
		assert.LessOrEqual(t, usage.MinorFaults, must(sysinfo.ProcessUsage()).MinorFaults)
	}

	t.Chdir(t.TempDir())
	deep := filepath.Join(must(unix.Getwd()), strings.Repeat("directory/", 100))
	assert.ErrorIs(t, sysinfo.Chdir(deep), fs.ErrNotExist)
	require.NoError(t, os.MkdirAll(deep, 0o700))
	require.NoError(t, sysinfo.Chdir(deep))
	assert.Equal(t, deep, must(sysinfo.Cwd()))
}

func TestPriorityAndTitle(t *testing.T) {
	if !testkit.Isolated(t) {
		return
	}
	require.NoError(t, sysinfo.SetPriority(os.Getpid(), sysinfo.PriorityLow))
	assert.Equal(t, sysinfo.PriorityLow, must(sysinfo.Priority(os.Getpid())))
	assert.ErrorIs(t, sysinfo.SetPriority(os.Getpid(), 99), libuv.EINVAL)

	args := fmt.Sprint(os.Args)
	assert.Equal(t, os.Args[0], must(sysinfo.Title()))
	require.NoError(t, sysinfo.SetTitle("a new title"))
	assert.Equal(t, "a new title", must(sysinfo.Title()))
	assert.Equal(t, "a new title", strings.TrimRight(string(must(os.ReadFile("/proc/self/cmdline"))), "\x00"))
	require.NoError(t, sysinfo.SetTitle(strings.Repeat("x", 1<<16)))
	assert.Len(t, must(sysinfo.Title()), len(strings.Join(os.Args, " ")))
	assert.Equal(t, args, fmt.Sprint(os.Args))
}
