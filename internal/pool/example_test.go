package pool_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/pool"
)

func ExampleSetSize() {
	fmt.Println(pool.SetSize(0))
	// Output: SetPoolSize: 0 threads is outside 1 to 1024
}
