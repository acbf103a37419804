package libuv_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/sysinfo"
)

func TestFileRequestsUseThePoolAndLoseRootsRights(t *testing.T) {
	if _, set := os.LookupEnv("UV_USE_IO_URING"); set {
		t.Skip("UV_USE_IO_URING is set")
	}
	if !testkit.Isolated(t) {
		return
	}
	loop := testkit.NewLoop(t)
	assert.ErrorIs(t, testkit.ErrorOf(sysinfo.Getenv("UV_USE_IO_URING")), libuv.ENOENT)

	release := testkit.BlockPool(t, loop)
	queued := testkit.Must(reqs.Stat(".").Start(loop, func(fs.FileInfo, error) {}))
	assert.NoError(t, queued.Cancel(), "the ring's requests cannot be cancelled")
	release()
	testkit.Run(t, loop)

	secret := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, nil, 0o600))
	if syscall.Seteuid(65534) != nil {
		return // the rest needs root
	}
	defer func() { assert.NoError(t, syscall.Seteuid(0)) }()
	var opened testkit.Outcome
	testkit.Must(reqs.Open(secret, os.O_RDONLY, 0).Start(loop, func(_ reqs.File, err error) { opened.Done(err) }))
	assert.ErrorIs(t, opened.Await(t, loop), libuv.EACCES)
}

func TestALibraryLeavesItsHostAlone(t *testing.T) {
	testkit.SkipIfEmulated(t, "qemu", "it needs the host's compilers")
	if testing.Short() {
		t.Skip("it compiles the module twice")
	}
	if testkit.Musl() {
		t.Skip("Go's libraries do not start on musl")
	}
	for mode, name := range map[string]string{"c-shared": "library.so", "c-archive": "library.a"} {
		const script = `go build -buildmode="$1" -o "$2" ./testdata/library &&
			cc -o "$2.host" testdata/host.c "$2" -pthread $(pkg-config --libs libuv) && env --default-signal "$2.host"`
		output, err := exec.CommandContext(t.Context(), "sh", "-c", script, "sh", mode, filepath.Join(t.TempDir(), name)).CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Equal(t, "child 7\n", string(output), mode)
	}
}
