package uv_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvtest"
)

// twins are a context that may be the loop's, and its equal from package context.
type twins struct {
	ours, standard context.Context
	cancel         func()
	parent         context.Context // of ours, if that is from package context
}

func deriveTwins(l *uv.Loop, random *rand.Rand, parent twins, key int) twins {
	standard, cancelStandard := context.WithCancelCause(parent.standard)
	cancel := func() {}
	child := twins{standard: standard, cancel: func() { cancel(); cancelStandard(nil) }}
	switch random.IntN(6) {
	case 0:
		child.ours, cancel = l.WithCancel(parent.ours)
	case 1:
		child.ours, cancel = l.WithTimeout(parent.ours, time.Hour)
	case 2:
		child.ours, cancel = l.WithTimeout(parent.ours, 0)
		ended, release := context.WithTimeout(standard, 0)
		defer release()
		child.standard = ended
	case 3:
		ours, cancel := context.WithCancelCause(parent.ours)
		return twins{ours, standard, func() { cancel(errBoom); cancelStandard(errBoom) }, parent.ours}
	case 4:
		return twins{context.WithValue(parent.ours, twinKey(key), key), context.WithValue(standard, twinKey(key), key), cancel, nil}
	default:
		return twins{context.WithoutCancel(parent.ours), context.WithoutCancel(standard), cancel, nil}
	}
	return child
}

type twinKey int

func TestContextsOfTheLoopAnswerAsStandardOnesWheneverTheyAreFirstAsked(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		for seed := range uint64(300) {
			random := rand.New(rand.NewPCG(seed, 0))
			tree := []twins{{context.Background(), context.Background(), func() {}, nil}}
			for step := range 60 {
				switch c := tree[random.IntN(len(tree))]; random.IntN(8) {
				case 0:
					c.cancel()
					for _, c := range tree {
						if c.parent != nil {
							_ = c.parent.Err() // or a timeout would tell its standard children from a goroutine
						}
					}
				case 1:
					c.ours.Done()
				case 2, 3:
					key := twinKey(random.IntN(step + 1))
					assert.Equal(t, c.standard.Value(key), c.ours.Value(key), "seed %d", seed)
					assert.Equal(t, c.standard.Err(), c.ours.Err(), "seed %d", seed)
					assert.Equal(t, context.Cause(c.standard), context.Cause(c.ours), "seed %d", seed)
				default:
					tree = append(tree, deriveTwins(l, random, c, step))
				}
			}
			for _, c := range tree {
				c.cancel()
			}
		}
	})
}

func TestATimeoutThatNobodyAskedAboutKeepsItsErrorAfterItsParentEnds(t *testing.T) {
	uvtest.RunTask(t, func(l *uv.Loop, tk *uv.Task) {
		parent, cancelParent := context.WithCancelCause(t.Context())
		ctx, cancel := l.WithTimeout(parent, time.Second)
		testkit.Must(l.Sleep(time.Minute).Await(tk))
		cancelParent(errBoom)
		cancel()
		child, cancelChild := context.WithCancel(ctx)
		defer cancelChild()
		assert.Equal(t, context.DeadlineExceeded, child.Err())
		assert.Equal(t, context.DeadlineExceeded, context.Cause(child))
	}, uvtest.VirtualTime())
}

func TestAChannelThatIsAskedForDuringACancelIsClosed(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		var waiters sync.WaitGroup
		for range 500 {
			parent, cancel := l.WithCancel(context.Background())
			ctx, cancelChild := l.WithTimeout(parent, time.Hour)
			defer cancelChild()
			waiters.Go(func() {
				<-ctx.Done()
				assert.Equal(t, context.Canceled, ctx.Err())
			})
			waiters.Go(cancel)
		}
		waiters.Wait()
	})
}

func TestAContextThatStaysOnTheLoopAllocatesLittle(t *testing.T) {
	testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
		require.LessOrEqual(t, testing.AllocsPerRun(100, func() {
			ctx, cancel := l.WithTimeout(context.Background(), time.Hour)
			l.OnDone(ctx, func(error) {})()
			cancel()
		}), 7.0)
	})
}
