//go:build !linux

package uvexec

import "errors"

// Without huge pages, the pool's blocks are faster.
func mapBlock() ([]byte, error) { return nil, errors.ErrUnsupported }

func unmapBlock([]byte) {}
