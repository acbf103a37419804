package eventloop

import (
	"errors"
	"fmt"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/require"

	"github.com/go-libuv/libuv/uv/uvjs"
)

// require asks the registry for a module, and then builtin, which is the require of uvjs.
func (e *EventLoop) require(vm *goja.Runtime, builtin goja.Callable, id string) goja.Value {
	exports, err := e.modules.Require(id)
	//nolint:errorlint // wrapped, they are from a require inside the module
	if err == require.InvalidModuleError || err == require.NoSuchBuiltInModuleError {
		missing := err
		exports, err = builtin(nil, vm.ToValue(id))
		if isNotFound(err) {
			panic(notFound(vm, id, missing))
		}
	}
	if err != nil {
		panic(throwable(vm, err))
	}
	if util, ok := exports.(*goja.Object); ok && (id == "util" || id == "node:util") {
		completeUtil(vm, builtin, util)
	}
	return exports
}

const codeNotFound = "MODULE_NOT_FOUND"

func isNotFound(err error) bool {
	exception, ok := errors.AsType[*goja.Exception](err)
	if !ok {
		return false
	}
	thrown, ok := exception.Value().(*goja.Object)
	return ok && fmt.Sprint(thrown.Get("code")) == codeNotFound
}

// notFound has Node's code for the script, and the registry's error for the host.
func notFound(vm *goja.Runtime, id string, cause error) *goja.Object {
	thrown := vm.NewGoError(fmt.Errorf("%w: %s", cause, id))
	_ = thrown.Set("code", codeNotFound) // only a script that has changed the prototype can refuse it
	return thrown
}

// completeUtil adds what uvjs has to the registry's util, which has only format.
func completeUtil(vm *goja.Runtime, builtin goja.Callable, util *goja.Object) {
	exports, err := builtin(nil, vm.ToValue("util"))
	if err != nil {
		panic(throwable(vm, err))
	}
	ours := exports.ToObject(vm)
	for _, name := range ours.Keys() {
		if util.Get(name) == nil {
			// As with the console, a value of Go refuses this and stays as it is.
			_ = util.DefineDataProperty(name, ours.Get(name), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE)
		}
	}
}

// fromRegistry replaces a module of uvjs that the registry has too, so that a global such as
// Buffer is the one that require gives.
func (e *EventLoop) fromRegistry(name string) uvjs.Module {
	return uvjs.Module{Name: name, Load: func(_ *uvjs.Runtime, module *goja.Object) error {
		exports, err := e.modules.Require(name)
		if err != nil {
			return err
		}
		return module.Set("exports", exports)
	}}
}

func throwable(vm *goja.Runtime, err error) any {
	if exception, ok := errors.AsType[*goja.Exception](err); ok {
		return exception
	}
	if isInterrupt(err) {
		return err
	}
	return vm.NewGoError(err)
}
