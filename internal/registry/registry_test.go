package registry

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func Example() {
	var table Table[string]
	name := "timer"
	id := table.Add(&name)
	fmt.Println(*table.Get(id))
	table.Remove(id)
	fmt.Println(table.Get(id))
	// Output:
	// timer
	// <nil>
}

func TestBehavesAsAMapThatNeverReusesAKey(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var table Table[int]
	model := map[ID]*int{}
	var live, stale []ID
	for step := range 40_000 {
		growing := step/2000%2 == 0
		if len(live) == 0 || (random.IntN(10) < 9) == growing {
			id := table.Add(&step)
			require.NotZero(t, id)
			model[id], live = &step, append(live, id)
		} else {
			i := random.IntN(len(live))
			table.Remove(live[i])
			delete(model, live[i])
			stale, live = append(stale, live[i]), slices.Delete(live, i, i+1)
			table.Remove(stale[random.IntN(len(stale))])
		}
		require.Equal(t, len(model), table.Len())
		for _, ids := range [][]ID{live, stale} {
			if len(ids) > 0 {
				id := ids[random.IntN(len(ids))]
				require.Same(t, model[id], table.Get(id))
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Values(model)), slices.Collect(table.All()))
	assert.Nil(t, table.Get(0))
}

func TestShrinksAfterABurst(t *testing.T) {
	var table Table[int]
	kept := table.Add(new(7))
	var ids []ID
	for range 100_000 {
		ids = append(ids, table.Add(new(int)))
	}
	for _, id := range ids {
		table.Remove(id)
	}
	assert.Equal(t, 7, *table.Get(kept))
	assert.LessOrEqual(t, cap(table.slots)+cap(table.free), minCapacity)
}
