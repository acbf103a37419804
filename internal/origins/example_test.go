package origins_test

import (
	"fmt"
	"path"

	"github.com/go-libuv/libuv/internal/origins"
	"github.com/go-libuv/libuv/internal/probe"
)

func ExampleTracker() {
	tracker, resource := origins.New(func(func(probe.Resource) bool) {}), probe.Key(new(int))
	tracker.Record(resource, nil)
	fmt.Println(path.Base(tracker.Of(resource).File))
	// Output: example_test.go
}
