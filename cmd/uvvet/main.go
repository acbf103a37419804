// Uvvet reports code that would block a go-libuv loop, or use it from the wrong
// goroutine. Package [uvvet] lists the checks.
//
// Usage:
//
//	uvvet ./...
//	go vet -vettool=$(which uvvet) ./...
package main

import (
	"golang.org/x/tools/go/analysis/singlechecker"

	"github.com/go-libuv/libuv/uv/uvvet"
)

func main() { singlechecker.Main(uvvet.Analyzer) }
