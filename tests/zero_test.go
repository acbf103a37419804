package tests

import (
	"context"
	"reflect"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/monitor"
	"github.com/go-libuv/libuv/uv/uvdns"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvio"
	"github.com/go-libuv/libuv/uv/uvproc"
	"github.com/go-libuv/libuv/uv/worker"
)

func TestNoMethodOfAZeroValueFollowsANilPointer(t *testing.T) {
	for _, zero := range []any{
		new(libuv.Loop), new(libuv.Error), new(libuv.PanicError),
		new(handles.Async), new(handles.Check), new(handles.FSEvent), new(handles.FSPoll), new(handles.Idle),
		new(handles.Pipe), new(handles.Poll), new(handles.Prepare), new(handles.Process), new(handles.Signal),
		new(handles.TCP), new(handles.Timer), new(handles.TTY), new(handles.UDP),
		new(reqs.File), new(reqs.Dir), new(reqs.Action), new(reqs.Query[int]), new(reqs.FS), new(reqs.Write),
		new(cluster.Primary), new(cluster.Worker), new(cluster.Member), new(cluster.Listener), new(cluster.Topic[int]),
		new(worker.Worker[int, int]), new(worker.Port[int, int]),
		new(uvexec.Child), new(uvexec.Error), new(uvdns.Resolver), new(monitor.Meter), new(monitor.Histogram),
	} {
		callEachMethod(t, zero, nil)
	}
	// The methods of an embedded interface are beyond reach.
	callEachMethod(t, new(uvproc.Input), reflect.TypeFor[uvio.Readable]())
	callEachMethod(t, new(uvproc.Output), reflect.TypeFor[uvio.Writable]())
}

// callEachMethod leaves out those of except, which may be nil.
func callEachMethod(t *testing.T, receiver any, except reflect.Type) {
	for method, call := range reflect.ValueOf(receiver).Methods() {
		if except != nil {
			if _, skipped := except.MethodByName(method.Name); skipped {
				continue
			}
		}
		var args []reflect.Value
		for parameter := range call.Type().Ins() {
			args = append(args, plainArgument(t, parameter))
		}
		if call.Type().IsVariadic() {
			args = args[:len(args)-1]
		}
		err := testkit.PanicOf(func() { call.Call(args) })
		assert.NotErrorAs(t, err, new(runtime.Error), "%T.%s", receiver, method.Name)
	}
}

func plainArgument(t *testing.T, parameter reflect.Type) reflect.Value {
	switch {
	case parameter == reflect.TypeFor[context.Context]():
		return reflect.ValueOf(t.Context())
	case parameter.Kind() == reflect.Func:
		return reflect.MakeFunc(parameter, func([]reflect.Value) []reflect.Value { return nil })
	}
	return reflect.Zero(parameter)
}
