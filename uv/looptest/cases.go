package looptest

import (
	"embed"
	"io/fs"
)

//go:embed cases/*.json libuvcases/*.json
var recorded embed.FS

// Cases returns the scenarios recorded from Node, in order of name, and then the
// checks of what no trace shows; see [Scenario.IsCheck].
func Cases() []*Scenario { return append(embedded("cases"), checks()...) }

// LibuvCases returns the scenarios recorded from libuv, in order of name.
func LibuvCases() []*Scenario { return embedded("libuvcases") }

func embedded(folder string) (all []*Scenario) {
	entries, _ := fs.ReadDir(recorded, folder) // the compiler has checked them
	for _, entry := range entries {
		data, _ := recorded.ReadFile(folder + "/" + entry.Name())
		all = append(all, mustParse(entry.Name(), data)...)
	}
	return all
}

func mustParse(file string, data []byte) []*Scenario {
	scenarios, err := Parse(file, data)
	if err != nil {
		panic(err)
	}
	return scenarios
}
