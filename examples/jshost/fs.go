package main

import (
	"errors"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/buffer"
	"github.com/dop251/goja_nodejs/require"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
)

func (h *host) addFS(registry *require.Registry) {
	promises := map[string]any{"readFile": h.promiseFile}
	for name, exports := range map[string]map[string]any{
		"fs":          {"readFile": h.readFile, "promises": promises},
		"fs/promises": promises,
	} {
		load := func(_ *goja.Runtime, module *goja.Object) { check(module.Set("exports", exports)) }
		registry.RegisterNativeModule(name, load)
		registry.RegisterNativeModule("node:"+name, load)
	}
}

// readFile is fs.readFile(path[, options], callback).
func (h *host) readFile(path string, options, fn goja.Value) {
	if fn == nil {
		options, fn = nil, options
	}
	h.function(fn) // throws now if it is none
	h.read(path, options,
		func(content goja.Value) { h.callback(fn, goja.Null(), content)() },
		func(err goja.Value) { h.callback(fn, err)() })
}

// promiseFile is fs.promises.readFile(path[, options]).
func (h *host) promiseFile(path string, options goja.Value) *goja.Promise {
	promise, resolve, reject := h.vm.NewPromise()
	h.read(path, options,
		func(content goja.Value) { h.enter(func() error { return resolve(content) }) },
		func(err goja.Value) { h.enter(func() error { return reject(err) }) })
	return promise
}

func (h *host) read(path string, options goja.Value, onContent, onError func(goja.Value)) {
	encoding := options
	if object, ok := options.(*goja.Object); ok {
		encoding = object.Get("encoding")
	}
	if encoding == nil {
		encoding = goja.Undefined()
	}
	uv.Handle(uvfs.ReadFile(h.loop, path), func(content []byte, err error, _ uv.Resolver[struct{}]) {
		// This is a microtask. From a tick, as from one of Node's callbacks, the
		// script's own ticks come before its promise jobs.
		h.loop.NextTick(func() {
			if err != nil {
				onError(h.errorOf(err))
			} else {
				onContent(buffer.EncodeBytes(h.vm, content, encoding))
			}
		})
	})
}

func (h *host) errorOf(err error) goja.Value {
	object := must(h.vm.New(h.vm.Get("Error"), h.vm.ToValue(err.Error())))
	if code, ok := errors.AsType[libuv.Errno](err); ok {
		check(object.Set("code", code.Name()))
	}
	return object
}
