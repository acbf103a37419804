package sysinfo_test

import (
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/sysinfo"
)

func TestUsersHaveNoNumbers(t *testing.T) {
	got := must(sysinfo.CurrentUser())
	assert.Equal(t, sysinfo.User{Name: os.Getenv("USERNAME"), UID: -1, GID: -1, Home: must(os.UserHomeDir())}, got)
	assert.ErrorIs(t, testkit.ErrorOf(sysinfo.LookupUser(1000)), errors.ErrUnsupported)
	assert.ErrorIs(t, testkit.ErrorOf(sysinfo.LookupGroup(1000)), errors.ErrUnsupported)
}

func TestTitle(t *testing.T) {
	_, _, inside := testkit.InConsole(t)
	if !inside {
		return
	}
	require.NoError(t, sysinfo.SetTitle("a new title"))
	assert.Equal(t, "a new title", must(sysinfo.Title()))
}
