package inet_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/inet"
)

func ExampleParse() {
	e, err := inet.Parse("Dial", "tcp", "tcp4", "[::ffff:127.0.0.1]:80")
	fmt.Println(e.IP, e.Port, err)
	_, err = inet.Parse("Dial", "tcp", "tcp6", "127.0.0.1:80")
	fmt.Println(err)
	// Output:
	// 127.0.0.1 80 <nil>
	// Dial 127.0.0.1:80: the address is not of the network's family
}
