package queue

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func Example() {
	var q Queue[string]
	q.Push("first")
	q.Push("second")
	fmt.Println(q.Pop(), q.Len())
	// Output: first 1
}

func TestKeepsOrderAcrossChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var q Queue[int]
	pushed, popped := 0, 0
	for range 300 {
		for range random.IntN(3 * chunkSize) {
			q.Push(pushed)
			pushed++
		}
		for range min(random.IntN(4*chunkSize), q.Len()) {
			require.Equal(t, popped, q.Peek())
			require.Equal(t, popped, q.Pop())
			popped++
		}
		require.Equal(t, pushed-popped, q.Len())
	}
}

func TestKeepsTwoChunksAfterABurst(t *testing.T) {
	var q Queue[int]
	for i := range 100 * chunkSize {
		q.Push(i)
	}
	for q.Len() > 0 {
		q.Pop()
	}
	assert.Same(t, q.head, q.tail)
	assert.Nil(t, q.spare.next)
}
