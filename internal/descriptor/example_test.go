package descriptor_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/descriptor"
)

func ExampleGuess() {
	read, write, _ := descriptor.Pipe(descriptor.OwnEnd, descriptor.SharedEnd)
	defer read.Close()
	defer write.Close()
	fmt.Println(descriptor.Guess("example", read))
	// Output: pipe <nil>
}
