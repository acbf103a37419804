package tlsconfig_test

import (
	"crypto/tls"
	"fmt"

	"github.com/go-libuv/libuv/internal/tlsconfig"
)

func ExampleCheckServer() {
	fmt.Println(tlsconfig.CheckServer(new(tls.Config)))
	// Output: the TLS configuration has no certificate
}
