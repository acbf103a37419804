package libuv_test

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/testkit"
)

func TestThePollerHasNoDescriptor(t *testing.T) {
	assert.ErrorIs(t, testkit.ErrorOf(testkit.NewLoop(t).BackendFD()), errors.ErrUnsupported)
}

func TestErrorsMatchWindowsOwnCodes(t *testing.T) {
	for code, targets := range map[libuv.Errno][]error{
		libuv.ECONNRESET: {syscall.ECONNRESET, syscall.WSAECONNRESET, syscall.ERROR_NETNAME_DELETED},
		libuv.EPERM:      {syscall.EPERM, syscall.ERROR_ACCESS_DENIED, fs.ErrPermission},
		libuv.EEXIST:     {syscall.EEXIST, syscall.ERROR_FILE_EXISTS, fs.ErrExist},
		libuv.ENOTSUP:    {syscall.ENOTSUP, errors.ErrUnsupported},
	} {
		for _, target := range targets {
			assert.ErrorIs(t, code, target)
			assert.NotErrorIs(t, libuv.EINVAL, target)
		}
	}
}
