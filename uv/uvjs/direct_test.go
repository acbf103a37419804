package uvjs_test

import (
	"testing"
	"time"

	"github.com/dop251/goja"
	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
)

// Goja runs no job after a constructor or a getter, and tells nobody that they have queued one.
const queuesSilently = `var open; new Promise((resolve) => { open = resolve }).then(() => log('job'));
	function Opens() { open() }
	function Awaits() { (async () => { await 0; log('job') })() }
	setTimeout(log, 2000, 'timer');`

func TestAJobThatGojaLeavesQueuedRunsAtTheCheckpoint(t *testing.T) {
	histories := map[string]func(vm *goja.Runtime){
		"nothing": func(*goja.Runtime) {},
		"process": func(vm *goja.Runtime) { testkit.Must(vm.RunString(`process`)) },
		"an interrupt": func(vm *goja.Runtime) {
			assert.Error(t, testkit.ErrorOf(vm.RunString(`Promise.resolve().then(log); interrupt(); for (;;);`)))
		},
		"an interrupt in a job": func(vm *goja.Runtime) {
			assert.Error(t, testkit.ErrorOf(vm.RunString(`Promise.resolve().then(() => { interrupt(); for (;;); })`)))
		},
	}
	for name, history := range histories {
		for _, class := range []string{"Opens", "Awaits"} {
			got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
				r := out.newRuntime(l)
				vm := r.VM()
				assert.NoError(t, vm.Set("interrupt", func() { vm.Interrupt("enough") }))
				eval(r, queuesSilently)
				l.SetImmediate(func() { history(vm) })
				l.SetTimeout(time.Second, func() {
					if class == "Opens" {
						r.VM() // the only sign of this call
					}
					testkit.Must(vm.New(vm.Get(class)))
				})
			})
			assert.Equal(t, "job|timer", got, "%s after %s", class, name)
		}
	}
}

func TestAJobThatNothingAnnouncesRunsBeforeTheLoopEnds(t *testing.T) {
	got := inVirtualTime(t, func(l *uv.Loop, out *transcript) {
		kept := eval(out.newRuntime(l), queuesSilently+`({ get opens() { open() } })`).(*goja.Object)
		l.SetTimeout(time.Hour, func() { kept.Get("opens") })
	})
	assert.Equal(t, "timer|job", got)
}
