package tests

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

// installDeps runs the script among mocks. An empty one is a package manager,
// which marks libuv as installed.
func installDeps(t *testing.T, extra programs) (string, error) {
	all := programs{
		"go": "echo cc", "cc": "true", "id": "echo 0", "sh": `exec /bin/sh "$@"`,
		"pkg-config": `test -e "$PATH/installed"`,
	}
	for name, body := range extra {
		all[name] = cmp.Or(body, `: >"$PATH/installed"`)
	}
	return runScript(t, []string{"PATH=" + mock(t, all)}, "install-deps")
}

func TestInstallDeps(t *testing.T) {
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
