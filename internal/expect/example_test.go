package expect_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/go-libuv/libuv/internal/expect"
	"github.com/go-libuv/libuv/uv"
)

func Example() {
	err := uv.Run(func(l *uv.Loop) {
		answers, wait := expect.Of(l), new(expect.Wait)
		answers.Begin(wait)
		fmt.Println(len(slices.Collect(answers.All())))
		answers.End(wait)
		fmt.Println(len(slices.Collect(answers.All())))
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1
	// 0
}
