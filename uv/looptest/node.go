package looptest

// Node is the Node.js executable at path, which runs [Scenario.JavaScript]. Node
// 22 to 26 are references for [Fuzz] that need no cgo.
//
// Each scenario gets a process, except from Fuzz. That keeps a few processes
// for all of its scenarios, and has a new one confirm each difference.
func Node(path string) Subject {
	return &node{program{path, []string{"--no-warnings"}, "scenario.cjs", (*Scenario).JavaScript}}
}

type node struct{ program }
