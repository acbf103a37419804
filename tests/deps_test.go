package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// installDeps runs the script on a PATH of mock programs, each a line of shell.
// A mock package manager marks libuv as installed.
func installDeps(t *testing.T, programs map[string]string) (string, error) {
	dir := t.TempDir()
	all := map[string]string{
		"go": "echo cc", "cc": "true", "id": "echo 0", "sh": `exec /bin/sh "$@"`,
		"pkg-config": `test -e "$PATH/installed"`,
	}
	for name, body := range programs {
		if all[name] = body; body == "" {
			all[name] = `: >"$PATH/installed"`
		}
	}
	for name, body := range all {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700))
	}
	script := exec.CommandContext(t.Context(), "../scripts/install-deps")
	script.Env = []string{"PATH=" + dir}
	output, err := script.CombinedOutput()
	return string(output), err
}

func TestInstallDeps(t *testing.T) {
	type programs = map[string]string
	for want, c := range map[string]struct {
		programs programs
		fails    bool
	}{
		`^$`: {programs: programs{"pkg-config": "true"}},
		`^\+ apt-get update && .* gcc libc6-dev libuv1-dev\n$`: {programs: programs{"apt-get": "", "cc": "false"}},
		`^\+ dnf install -y libuv-devel\n$`:                    {programs: programs{"dnf": ""}},
		`^\+ sudo sh -c 'apk add libuv-dev'\n$`:                {programs: programs{"apk": "", "id": "echo 1000", "sudo": `"$@"`}},
		`^\+ brew install libuv\n$`:                            {programs: programs{"brew": "", "id": "echo 501"}},
		`as root.*\n  apk add libuv-dev\n$`:                    {programs{"apk": "", "id": "echo 1000"}, true},
		`Install these.*\n.*libuv 1.44.2 or later`:             {nil, true},
		`finds libuv 1.43.0, and go-libuv needs 1.44.2`: {
			programs{"pkg-config": `case $1 in --atleast*) exit 1;; --modversion) echo 1.43.0;; esac`}, true,
		},
	} {
		output, err := installDeps(t, c.programs)
		assert.Regexp(t, want, output)
		assert.Equal(t, c.fails, err != nil, want)
	}
}
