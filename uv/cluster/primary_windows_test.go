package cluster_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
)

func TestThereIsNoCluster(t *testing.T) {
	assert.True(t, cluster.IsPrimary())
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		assert.ErrorIs(t, testkit.ErrorOf(cluster.NewPrimary(l, cluster.Config{})), errors.ErrUnsupported)
	})
}
