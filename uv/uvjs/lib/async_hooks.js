'use strict';
// The module 'async_hooks', without the hooks. The loop carries one value along with each
// callback: a Map from every AsyncLocalStorage to its store. A new store makes a new Map.

const { checkFunction, checkObject, checkString } = require('internal/errors');

function runIn(stores, fn, self, args) {
  const outer = binding.get();
  binding.set(stores);
  try {
    return Reflect.apply(fn, self, args);
  } finally {
    binding.set(outer);
  }
}

class AsyncResource {
  #stores = binding.get();

  constructor(type) {
    checkString(type, 'type');
  }

  runInAsyncScope(fn, self, ...args) {
    return runIn(this.#stores, fn, self, args);
  }

  bind(fn, self) {
    checkFunction(fn, 'fn');
    const resource = this;
    function bound(...args) {
      return resource.runInAsyncScope(fn, self === undefined ? this : self, ...args);
    }
    return Object.defineProperty(bound, 'length', { value: fn.length });
  }

  emitDestroy() {
    return this;
  }

  static bind(fn, type, self) {
    return new AsyncResource(type || 'bound').bind(fn, self);
  }
}

class AsyncLocalStorage {
  #defaultValue;
  #name;

  constructor(options = {}) {
    checkObject(options, 'options');
    this.#defaultValue = options.defaultValue;
    this.#name = options.name === undefined ? '' : `${options.name}`;
  }

  get name() {
    return this.#name;
  }

  getStore() {
    const stores = binding.get();
    return stores?.has(this) ? stores.get(this) : this.#defaultValue;
  }

  enterWith(store) {
    binding.set(new Map(binding.get()).set(this, store));
  }

  // What fn does to other storages outlasts it.
  run(store, fn, ...args) {
    const outer = this.getStore();
    this.enterWith(store);
    try {
      return Reflect.apply(fn, null, args);
    } finally {
      this.enterWith(outer);
    }
  }

  exit(fn, ...args) {
    return this.run(undefined, fn, ...args);
  }

  disable() {
    binding.get()?.delete(this);
  }

  static bind(fn) {
    return AsyncResource.bind(fn);
  }

  static snapshot() {
    return AsyncResource.bind((fn, ...args) => fn(...args));
  }
}

module.exports = { AsyncLocalStorage, AsyncResource };
