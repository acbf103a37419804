//go:build !linux

package testkit

import "testing"

// InNetworkNamespace skips the test.
func InNetworkNamespace(t *testing.T) (inside bool) {
	t.Skip("only Linux has network namespaces")
	return false
}
