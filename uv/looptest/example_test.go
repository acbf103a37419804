package looptest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/go-libuv/libuv/uv/looptest"
)

func Example() {
	scenarios, err := looptest.Parse("mine.jsonl", []byte(`
{"name": "by-delay", "expect": ["soon", "late"], "main": [
  {"op": "timeout", "ms": 500, "do": [{"op": "log", "text": "late"}]},
  {"op": "timeout", "ms": 1, "do": [{"op": "log", "text": "soon"}]}]}
{"name": "tick", "expect": [], "main": [{"op": "tick", "do": []}]}`))
	if err != nil {
		log.Fatal(err)
	}
	// runFIFO has timeouts alone, and ignores their delays.
	report, err := looptest.Check(context.Background(), looptest.Runner(runFIFO), scenarios)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
	// Output:
	// FAIL mine.jsonl:2:1 by-delay
	//   line 1: got "late", want "soon"
	//   rule: "soon", from a timer, comes before "late", from a timer: timers form a list for each delay; the list that is due first runs first, as far as its timers are due.
	//
	//         want  got
	//   >  1  soon  late
	//      2  late  soon
	//
	// UNSUPPORTED tick: mine.jsonl:5:41: tick needs looptest.Ticks: unsupported operation
	// 0 passed, 1 failed, 1 unsupported
}
