package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

const release = "v0.1.0"

func fileURL(path string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/")
}

// publish tags the working tree in a new repository, which stands in for the module's home.
func publish(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	repository, config := t.TempDir(), filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(config, []byte("[user]\nname = test\nemail = test@example.com\n"+
		"[protocol \"https\"]\nallow = never\n"+
		"[url \""+fileURL(repository)+"\"]\ninsteadOf = https://"+modulePath+"\n"), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	for _, args := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--message=Release"}, {"tag", release}} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir, git.Env = "..", append(os.Environ(), "GIT_WORK_TREE=.", "GIT_DIR="+filepath.Join(repository, ".git"),
			"GIT_INDEX_FILE="+filepath.Join(repository, "index"))
		output, err := git.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}

// assertDownloadedOnlyWhatUVNeeds looks in the module cache, which began empty.
func assertDownloadedOnlyWhatUVNeeds(t *testing.T) {
	zips := func(module string) []string {
		return testkit.Must(filepath.Glob(filepath.Join(os.Getenv("GOMODCACHE"), "cache/download", module, "@v/*.zip")))
	}
	assert.NotEmpty(t, zips("github.com/petermattis/goid"))
	for _, module := range []string{"golang.org/x/tools", "golang.org/x/mod", "github.com/gobwas/ws", "github.com/dop251/goja"} {
		assert.Empty(t, zips(module))
	}
}

// Each step from git to a module zip to a vendor folder can only lose files, such as a C
// header in another package's folder. So only the last is compiled, which is the slow part.
func TestAReleaseWorksFromGitThenAZipThenAVendorFolder(t *testing.T) {
	proxyOf := func(cache string) string { return fileURL(filepath.Join(cache, "cache", "download")) }
	goCommand(t, "..", "mod", "download")
	dependencies := proxyOf(strings.TrimSpace(goCommand(t, "..", "env", "GOMODCACHE")))
	dir, fromGit, bin := t.TempDir(), t.TempDir(), t.TempDir()
	publish(t)
	t.Setenv("GOFLAGS", "-modcacherw -buildvcs=false")
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOBIN", bin)

	t.Setenv("GOMODCACHE", fromGit)
	t.Setenv("GOPROXY", "direct")
	goCommand(t, dir, "mod", "download", modulePath+"@"+release)

	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPROXY", proxyOf(fromGit)+","+dependencies)
	t.Setenv("GONOPROXY", "none")
	want := writeREADMEProgram(t, dir)
	goCommand(t, dir, "mod", "init", "example.com/outside")
	goCommand(t, dir, "mod", "edit", "-require="+modulePath+"@"+release)
	goCommand(t, dir, "mod", "tidy")
	assert.NotContains(t, goCommand(t, dir, "list", "-deps", "."), "golang.org/x/tools")
	assertDownloadedOnlyWhatUVNeeds(t)
	goCommand(t, dir, "mod", "edit", "-tool="+modulePath+"/cmd/loopcheck")
	goCommand(t, dir, "list", "-mod=mod", "-deps", ".", "tool")
	goCommand(t, dir, "mod", "vendor")

	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPROXY", "off")
	goCommand(t, dir, "install", ".", "tool")
	assert.Equal(t, want, string(testkit.Must(exec.CommandContext(t.Context(), filepath.Join(bin, "outside")).Output())))
	report, err := exec.CommandContext(t.Context(), filepath.Join(bin, "loopcheck"), "check", "../uv/looptest/cases/phase-order.json").CombinedOutput()
	assert.NoError(t, err, "%s", report)
}
