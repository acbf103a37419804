package uverr_test

import (
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/uverr"
)

func ExampleRefuse() {
	err := uverr.Refuse("uv_timer_start", uverr.ErrClosed)
	fmt.Println(err, errors.Is(err, uverr.ErrClosed))
	// Output: uv_timer_start: already closed true
}
