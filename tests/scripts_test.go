package tests

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

// programs maps the name of a mock program to its line of shell.
type programs map[string]string

// mock writes programs in a new folder, for PATH.
func mock(t *testing.T, all programs) (dir string) {
	testkit.SkipOnWindows(t, "there is no POSIX shell")
	dir = t.TempDir()
	for name, body := range all {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700))
	}
	return dir
}

func runScript(t *testing.T, env []string, name string, args ...string) (string, error) {
	script := exec.CommandContext(t.Context(), "../scripts/"+name, args...)
	script.Env = env
	output, err := script.CombinedOutput()
	return string(output), err
}

func TestContainerBuildUsesTheFirstEngineThatWorks(t *testing.T) {
	const works, broken = `[ "$1" = info ] || echo "built $LIBUV_VERSION"`, "echo no daemon >&2; exit 1"
	for want, c := range map[string]struct {
		programs programs
		env      string
	}{
		`^\+ docker build --file docker/Dockerfile --target test \.\nbuilt \n$`:       {programs{"docker": works, "podman": works}, "GOPROXY="},
		`^\+ buildah build .* --layers --build-arg LIBUV_VERSION \.\nbuilt 1.50.0\n$`: {programs{"docker": broken, "buildah": works}, "LIBUV_VERSION=1.50.0"},
		`^\+ podman build .*\nbuilt`:                    {programs{"docker": works, "podman": works}, "CONTAINER_ENGINE=podman"},
		`no container engine.*\ndocker info: no daemon`: {programs{"docker": broken}, "GOPROXY="},
		`Install Docker, Podman or Buildah`:             {programs{}, "GOPROXY="},
	} {
		c.programs["dirname"] = `echo "${1%/*}"`
		output, err := runScript(t, []string{"PATH=" + mock(t, c.programs), c.env}, "container-build", "test")
		assert.Regexp(t, want, output)
		assert.Equal(t, strings.Contains(want, "built"), err == nil, want)
	}
}

func TestBuildLibuvBuildsOnlyWhatWasAskedFor(t *testing.T) {
	dir := t.TempDir()
	calls, tarball := filepath.Join(dir, "calls"), filepath.Join(dir, "libuv.tar.gz")
	path := mock(t, programs{"cmake": `echo "$CC $*" >>"$CALLS"`, "x86_64-w64-mingw32-gcc": "true"})
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "libuv/include/uv"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "libuv/include/uv/version.h"),
		[]byte("#define UV_VERSION_MAJOR 1\n#define UV_VERSION_MINOR 50\n#define UV_VERSION_PATCH 0\n"), 0o600))
	require.NoError(t, exec.CommandContext(t.Context(), "tar", "-czf", tarball, "-C", dir, "libuv").Run())
	sum := fmt.Sprintf("%X", sha256.Sum256(testkit.Must(os.ReadFile(tarball))))
	build := func(sum, version, host string) (string, error) {
		return runScript(t, []string{"PATH=" + path + ":" + os.Getenv("PATH"), "CALLS=" + calls, "LIBUV_SOURCE=" + tarball, "LIBUV_SHA256=" + sum},
			"build-libuv", version, filepath.Join(dir, "the prefix"), host)
	}

	for want, c := range map[string]struct{ sum, version, host string }{
		"Set LIBUV_SHA256":               {"", "1.45.0", ""},
		"and should have b1ec5644":       {"", "1.50.0", ""},
		"and should have 0123":           {"0123", "1.50.0", ""},
		"holds libuv 1.50.0, not 1.51.0": {sum, "1.51.0", ""},
		"Linux or mingw32 triplet":       {sum, "1.50.0", "arm64"},
		"needs vax-linux-gnu-gcc":        {sum, "1.50.0", "vax-linux-gnu"},
	} {
		output, err := build(c.sum, c.version, c.host)
		assert.Error(t, err)
		assert.Contains(t, output, want)
	}
	assert.NoFileExists(t, calls)

	output, err := build(sum, "v1.50.0", "x86_64-w64-mingw32")
	require.NoError(t, err, output)
	assert.Regexp(t, `^x86_64-w64-mingw32-gcc .*PREFIX=\S*/the prefix .*SYSTEM_NAME=Windows.*\n.* --build .*\n.* --install `,
		string(testkit.Must(os.ReadFile(calls))))
}

func TestBuildLibuvKnowsWhereToGetEachTestedRelease(t *testing.T) {
	path := mock(t, programs{"cmake": "true", "curl": "false"})
	download := func(version, sum string) string {
		output, err := runScript(t, []string{"PATH=" + path + ":" + os.Getenv("PATH"), "LIBUV_SHA256=" + sum}, "build-libuv", version, t.TempDir())
		assert.Error(t, err)
		return output
	}
	tested := regexp.MustCompile(`(?m)^releases='(.*)'`).FindSubmatch(testkit.Must(os.ReadFile("../scripts/test-libuvs")))
	require.NotNil(t, tested)
	for version := range strings.FieldsSeq(string(tested[1])) {
		assert.Contains(t, download(version, ""), "Cannot download https://github.com/libuv/libuv/archive/v"+version+".tar.gz")
	}
	assert.Contains(t, download("1.50.0", "0123"), "Cannot download https://dist.libuv.org/dist/v1.50.0/libuv-v1.50.0.tar.gz")
}

func TestEachLibuvIsLoadedInTurnAndAFailureNamesIt(t *testing.T) {
	path := mock(t, programs{
		"ldd":     `echo "libuv.so.1 => ${PINNED:-${LD_LIBRARY_PATH%%:*}}/libuv.so.1 (0x0)"`,
		"package": `echo "$EXPECT_LOADED_LIBUV $1"; [ "$EXPECT_LOADED_LIBUV" != "$FAILS_ON" ]`,
	})
	run := func(env string) (string, error) {
		return runScript(t, []string{"PATH=" + path + ":" + os.Getenv("PATH"), "GOUV_LIBUVS=1.46.0=/a b/lib:1.47.0=/c/lib", env},
			"on-each-libuv", filepath.Join(path, "package"), "-test.short")
	}
	output, err := run("FAILS_ON=")
	assert.NoError(t, err)
	assert.Equal(t, "1.46.0 -test.short\n1.47.0 -test.short\n", output)

	output, err = run("FAILS_ON=1.46.0")
	assert.Error(t, err)
	assert.Regexp(t, `1.46.0 -test.short\n.*on libuv 1.46.0.*\n1.47.0 -test.short\n$`, output)

	output, err = run("PINNED=/usr/lib")
	assert.Error(t, err)
	assert.Contains(t, output, "would load /usr/lib/libuv.so.1")
}
