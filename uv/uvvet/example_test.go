package uvvet_test

import (
	"fmt"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/copylock"

	"github.com/go-libuv/libuv/uv/uvvet"
)

// A linter of your own can run it beside other analyzers: give the list to multichecker.Main.
func Example() {
	analyzers := []*analysis.Analyzer{uvvet.Analyzer, copylock.Analyzer}
	fmt.Println(analyzers, analysis.Validate(analyzers))
	// Output: [uvvet copylocks] <nil>
}
