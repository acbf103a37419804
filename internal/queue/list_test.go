package queue_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/queue"
)

func TestAListAgreesWithASlice(t *testing.T) {
	var list queue.List[int]
	var elements [6]queue.Element[int]
	want, random := []*queue.Element[int]{}, rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		e := &elements[random.IntN(len(elements))]
		if i := slices.Index(want, e); i >= 0 {
			list.Remove(e)
			want = slices.Delete(want, i, i+1)
		} else {
			list.Push(e)
			want = append(want, e)
		}
		var oldest *queue.Element[int]
		e = list.Last()
		for _, oldest = range slices.Backward(want) {
			require.Same(t, oldest, e)
			e = e.Prev()
		}
		require.Nil(t, e)
		require.Same(t, oldest, list.First())
	}
}
