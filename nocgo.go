//go:build !cgo

package libuv

// Its error says why the build fails, and keeps the importers from adding theirs.
import _ "github.com/go-libuv/libuv/internal/core"
