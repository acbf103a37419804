package console_test

import (
	"log"
	"os"

	"github.com/go-libuv/libuv/internal/console"
)

func ExampleWrite() {
	if _, err := console.Write(os.Stdout, []byte("hello\n")); err != nil {
		log.Fatal(err)
	}
	// Output: hello
}
