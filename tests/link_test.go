package tests

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
)

// With CFLAGS, a package would see another uv.h than ours and libuv's, and say nothing.
// One that ignored the tag would bring the shared library back.
func TestEveryCgoPackageFindsTheSameLibuv(t *testing.T) {
	root := testkit.Must(filepath.Abs(".."))
	_, model, _ := strings.Cut(string(testkit.Must(os.ReadFile("../link.go"))), "-I${SRCDIR}\n")
	require.Contains(t, model, "pkg-config: libuv\n")
	dirs := goCommand(t, root, "list", "-f", "{{if .CgoFiles}}{{.Dir}}{{end}}", "./...")
	require.NotEmpty(t, dirs)
	for line := range strings.Lines(dirs) {
		dir, want := strings.TrimSpace(line), model
		code := sources(t, func(path string) bool {
			return filepath.Ext(path) == ".go" && testkit.Must(filepath.Abs(filepath.Dir(path))) == dir
		})
		if strings.HasPrefix(dir, filepath.Join(root, "examples")) && !strings.Contains(code, "uv.h") {
			continue // its C is another library's
		}
		if strings.Contains(code, `#include "uv.h"`) {
			up := filepath.ToSlash(testkit.Must(filepath.Rel(dir, root)))
			want = "#cgo CPPFLAGS: -I${SRCDIR}" + strings.TrimSuffix("/"+up, "/.") + "\n" + model
		}
		assert.True(t, strings.Contains(code, want), "%s needs a link.go that ends:\n%s", dir, want)
		assert.Equal(t, strings.Count(model, " pkg-config: "), strings.Count(code, " pkg-config: "), dir)
	}
}

// scripts/test-libuvs runs one build on several releases, and names each in turn.
func TestTheIntendedLibuvIsLoaded(t *testing.T) {
	want := os.Getenv("EXPECT_LOADED_LIBUV")
	if want == "" {
		t.Skip("is for scripts/test-libuvs")
	}
	assert.Equal(t, want, libuv.Version().String())
}

func TestTheStaticTagLeavesNoNeedForTheSharedLibrary(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("reads an ELF file")
	}
	// pkg-config would go on to another libuv than the one under test.
	archive, _ := exec.CommandContext(t.Context(), "pkg-config", "--modversion", "libuv-static").Output()
	if strings.TrimSpace(string(archive)) != libuv.Version().String() {
		t.Skipf("libuv %s is installed without libuv-static.pc", libuv.Version())
	}
	header := installedHeader(t)
	// In this order, so that the second build could take the first one's packages from the cache.
	for _, tag := range []string{"", "libuv_static"} {
		program := filepath.Join(t.TempDir(), "linked")
		goCommand(t, ".", "build", "-tags="+tag, "-o", program, "./testdata/linked")
		file := testkit.Must(elf.Open(program))
		needed := strings.Join(testkit.Must(file.ImportedLibraries()), " ")
		symbols := testkit.Must(file.Symbols())
		require.NoError(t, file.Close())
		assert.Equal(t, tag == "", strings.Contains(needed, "libuv"), "with tags %q it needs %s", tag, needed)
		for _, symbol := range symbols {
			// A weak reference takes nothing out of an archive, and would be left null.
			if tag != "" && symbol.Section == elf.SHN_UNDEF && strings.HasPrefix(symbol.Name, "uv_") {
				assert.False(t, strings.Contains(header, " "+symbol.Name+"("), "%s was not linked", symbol.Name)
			}
		}

		output, err := exec.CommandContext(t.Context(), program).CombinedOutput()
		assert.NoError(t, err)
		assert.Equal(t, libuv.VersionString()+"\n", string(output))
	}
}

func TestWithoutCgoTheOnlyErrorSaysSo(t *testing.T) {
	testkit.SkipIfEmulated(t, "wine", "there is no go command")
	if testing.Short() {
		t.Skip("builds a program")
	}
	t.Setenv("CGO_ENABLED", "0")
	output, err := exec.CommandContext(t.Context(), "go", "build", "../uv/...", "../handles", "../reqs", "../sysinfo").CombinedOutput()
	assert.Error(t, err)
	assert.Regexp(t, `^#.*\n.*go-libuv needs cgo.*\n$`, string(output))
}
