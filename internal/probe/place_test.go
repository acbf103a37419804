package probe_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/net/idna"

	"github.com/go-libuv/libuv/internal/probe"
)

func TestCodeOfThisLibraryOrOfGoIsNotUsers(t *testing.T) {
	assert.True(t, probe.CodeOf(TestCodeOfThisLibraryOrOfGoIsNotUsers).Place().IsUsers())
	assert.True(t, probe.CodeOf(assert.True).Place().IsUsers())
	for _, code := range []probe.Code{probe.CodeOf(probe.Of), probe.CodeOf(strings.Cut), probe.CodeOf(idna.ToASCII)} {
		assert.False(t, code.Place().IsUsers(), code.Place())
	}
}
