// Catch FAULT [CASE] runs one case, or all, on the loop with that fault. It
// prints "case NAME" before each, and exits with 1 at the first that fails.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/go-libuv/libuv/examples/plainloop"
	"github.com/go-libuv/libuv/uv/looptest"
)

func main() {
	plainloop.Fault = os.Args[1]
	for _, s := range looptest.Cases() {
		if len(os.Args) > 2 && os.Args[2] != s.Name {
			continue
		}
		fmt.Println("case", s.Name)
		report, err := looptest.Check(context.Background(), looptest.Runner(plainloop.Run), []*looptest.Scenario{s})
		if err != nil {
			panic(err)
		}
		if report.Err() != nil {
			fmt.Println(report)
			os.Exit(1)
		}
	}
}
