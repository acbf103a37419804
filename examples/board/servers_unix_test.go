//go:build unix

package main

import (
	"database/sql"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// socketFolder has a path that is short enough for a Unix socket.
func socketFolder(t *testing.T) string {
	dir := testkit.Must(os.MkdirTemp("", "board")) //nolint:usetesting // TempDir's path is long, and closed to other users
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func startUntilTheEnd(t *testing.T, server *exec.Cmd, isReady func() bool) {
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		require.NoError(t, server.Process.Signal(os.Interrupt))
		_ = server.Wait()
	})
	require.Eventually(t, isReady, time.Minute, 20*time.Millisecond)
}

func startRedis(t *testing.T) (url string) {
	socket := filepath.Join(socketFolder(t), "redis")
	server := exec.Command(programOrSkip(t, "redis-server"), "--port", "0", "--unixsocket", socket, "--save", "")
	client := redis.NewClient(&redis.Options{Addr: socket, Network: "unix"})
	defer client.Close()
	startUntilTheEnd(t, server, func() bool {
		return testkit.ErrorOf(os.Stat(socket)) == nil && client.Ping(t.Context()).Err() == nil
	})
	return "unix://" + socket
}

func startPostgres(t *testing.T, setUp string) (dsn string) {
	// Debian keeps the server's programs off the PATH.
	for _, bin := range testkit.Must(filepath.Glob("/usr/lib/postgresql/*/bin")) {
		t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	}
	dir := socketFolder(t)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(programOrSkip(t, program), append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: ownerOtherThanRoot(t, dir)}
		return cmd
	}
	output, err := command("initdb", "--no-sync", "--auth=trust", "--username=board", "--locale=C").CombinedOutput()
	require.NoError(t, err, "%s", output)

	dsn = "host=" + dir + " user=board dbname=postgres sslmode=disable"
	db := testkit.Must(sql.Open("postgres", dsn))
	defer db.Close()
	startUntilTheEnd(t, command("postgres", "-F", "-h", "", "-k", dir), func() bool { return db.PingContext(t.Context()) == nil })
	testkit.Must(db.ExecContext(t.Context(), setUp))
	return dsn
}

// ownerOtherThanRoot gives dir to a user whom PostgreSQL will run as, unless this is one.
func ownerOtherThanRoot(t *testing.T, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody := testkit.Must(user.Lookup("nobody"))
	uid, gid := testkit.Must(strconv.Atoi(nobody.Uid)), testkit.Must(strconv.Atoi(nobody.Gid))
	require.NoError(t, os.Chown(dir, uid, gid))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func programOrSkip(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		require.Empty(t, os.Getenv("CI"), "%s must be installed", name)
		t.Skip("needs", name)
	}
	return path
}
