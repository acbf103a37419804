package uvvet_test

import (
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/uvvet"
)

// The programs import the library itself, and no copy, so a change to its calls or to the
// comments that free them for any goroutine shows here.
func TestEachMistakeIsReportedAndNothingElse(t *testing.T) {
	if testing.Short() {
		t.Skip("loads the library and much of Go's from source")
	}
	testkit.SkipIfEmulated(t, "wine", "there is no go command")
	var programs []string
	for _, dir := range testkit.Must(filepath.Glob("testdata/*")) {
		programs = append(programs, "./uv/uvvet/"+filepath.ToSlash(dir))
	}
	analysistest.Run(t, testkit.Must(filepath.Abs("../..")), uvvet.Analyzer, programs...)
}
