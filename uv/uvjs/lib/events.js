'use strict';
// The module 'events'. Packages read an emitter's _events, so it has Node's shape:
// for each name, one listener or an array of them.

const { checkBoolean, checkFunction, checkNumber, coded, invalidType, outOfRange } = require('internal/errors');

const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');
const captures = Symbol('captures'); // whether an emitter turns its listeners' rejections into errors

let defaultMaxListeners = 10;

const inspect = (value, options) => require('internal/inspect').inspect(value, options);
const unwrap = (listener) => listener.listener ?? listener;

function checkLimit(limit, name) {
  checkNumber(limit, name);
  if (!(limit >= 0)) throw outOfRange(name, '>= 0', limit);
}

function forgetAll(emitter) {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

// listenersOf returns a copy.
function listenersOf(emitter, name) {
  const found = emitter._events?.[name];
  if (found === undefined) return [];
  return typeof found === 'function' ? [found] : found.slice();
}

function add(emitter, name, listener, first) {
  checkFunction(listener, 'listener');
  if (emitter._events === undefined) forgetAll(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit('newListener', name, unwrap(listener));

  const events = emitter._events;
  if (events[name] === undefined) {
    events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof events[name] === 'function') events[name] = [events[name]];
  const list = events[name];
  if (first) list.unshift(listener);
  else list.push(listener);

  const limit = emitter._maxListeners ?? defaultMaxListeners;
  if (limit > 0 && list.length > limit && !list.warned) {
    list.warned = true;
    const message = `Possible EventEmitter memory leak detected. ${list.length} ${String(name)} listeners added to ` +
      `${inspect(emitter, { depth: -1 })}. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
    process.emitWarning(Object.assign(new Error(message),
      { name: 'MaxListenersExceededWarning', emitter, type: name, count: list.length }));
  }
  return emitter;
}

function onlyOnce(emitter, name, listener) {
  checkFunction(listener, 'listener');
  let called = false;
  const wrapper = (...args) => {
    if (called) return undefined;
    called = true;
    emitter.removeListener(name, wrapper);
    return Reflect.apply(listener, emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

// lastIndexOf finds a listener, or its wrapper. Wrappers remove themselves from the
// front, where a search from the end would be slowest.
function lastIndexOf(list, listener) {
  if (list[0] === listener && listener.listener) return 0;
  return list.findLastIndex((each) => each === listener || each.listener === listener);
}

function unhandled(value) {
  if (value instanceof Error) return value;
  let text;
  try {
    text = inspect(value);
  } catch {
    text = value;
  }
  return Object.assign(coded(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${text})`), { context: value });
}

function captureRejection(emitter, result, name, args) {
  const report = (reason) => {
    if (typeof emitter[captureRejectionSymbol] === 'function') {
      emitter[captureRejectionSymbol](reason, name, ...args);
      return;
    }
    // A listener for errors that rejects must not be called again with its own error.
    const before = emitter[captures];
    emitter[captures] = false;
    try {
      emitter.emit('error', reason);
    } finally {
      emitter[captures] = before;
    }
  };
  try {
    const { then } = result;
    if (typeof then === 'function') then.call(result, undefined, (reason) => process.nextTick(report, reason));
  } catch (error) {
    emitter.emit('error', error);
  }
}

// EventEmitter is no class, as older code calls it as EventEmitter.call(this).
function EventEmitter(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) forgetAll(this);
  this._maxListeners = this._maxListeners || undefined;
  if (options?.captureRejections) checkBoolean(options.captureRejections, 'options.captureRejections');
  this[captures] = options?.captureRejections || EventEmitter.prototype[captures];
}

const { prototype } = EventEmitter;

Object.assign(prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  [captures]: false,

  emit(name, ...args) {
    if (name === 'error') {
      if (this._events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
      if (this._events?.error === undefined) throw unhandled(args[0]);
    }
    const listeners = listenersOf(this, name);
    for (let i = 0; i < listeners.length; i++) {
      const result = Reflect.apply(listeners[i], this, args);
      if (result !== undefined && result !== null && this[captures]) captureRejection(this, result, name, args);
    }
    return listeners.length > 0;
  },

  addListener(name, listener) { return add(this, name, listener, false); },
  prependListener(name, listener) { return add(this, name, listener, true); },

  once(name, listener) {
    this.on(name, onlyOnce(this, name, listener));
    return this;
  },

  prependOnceListener(name, listener) {
    this.prependListener(name, onlyOnce(this, name, listener));
    return this;
  },

  removeListener(name, listener) {
    checkFunction(listener, 'listener');
    const events = this._events;
    const found = events?.[name];
    if (found === undefined) return this;
    const list = typeof found === 'function' ? [found] : found;
    const index = lastIndexOf(list, listener);
    if (index < 0) return this;

    const [removed] = list.splice(index, 1);
    if (list.length === 1) events[name] = list[0];
    if (list.length === 0) {
      delete events[name];
      this._eventsCount--;
    }
    if (events.removeListener !== undefined) this.emit('removeListener', name, unwrap(removed));
    return this;
  },

  removeAllListeners(name) {
    const events = this._events;
    if (events === undefined) return this;
    const announced = events.removeListener !== undefined;
    if (arguments.length === 0) {
      if (announced) {
        const others = Reflect.ownKeys(events).filter((each) => each !== 'removeListener');
        for (const each of [...others, 'removeListener']) this.removeAllListeners(each);
      }
      forgetAll(this);
    } else if (announced) {
      for (const listener of listenersOf(this, name).reverse()) this.removeListener(name, listener);
    } else if (events[name] !== undefined) {
      delete events[name];
      this._eventsCount--;
    }
    return this;
  },

  listeners(name) { return listenersOf(this, name).map(unwrap); },
  rawListeners(name) { return listenersOf(this, name); },
  eventNames() { return Reflect.ownKeys(this._events ?? {}); },

  listenerCount(name, listener) {
    const found = this._events?.[name] ?? [];
    const list = typeof found === 'function' ? [found] : found;
    if (listener === undefined || listener === null) return list.length;
    return list.filter((each) => each === listener || each.listener === listener).length;
  },

  getMaxListeners() { return this._maxListeners ?? defaultMaxListeners; },

  setMaxListeners(limit) {
    checkLimit(limit, 'setMaxListeners');
    this._maxListeners = limit;
    return this;
  },
});
prototype.on = prototype.addListener;
prototype.off = prototype.removeListener;

// viewOf gives an EventTarget the few methods of an emitter that the module's functions call.
function viewOf(target, method, name = 'emitter') {
  if (typeof target?.[method] === 'function') return target;
  const view = require('internal/event_target').emitterView(target);
  if (!view) throw invalidType(name, 'EventEmitter or EventTarget', target);
  return view;
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  captureRejectionSymbol,
  errorMonitor,
  once: (emitter, name, options) => require('internal/events_wait').once(emitter, name, options),
  on: (emitter, name, options) => require('internal/events_wait').on(emitter, name, options),
  addAbortListener: (signal, listener) => require('internal/abort').addAbortListener(signal, listener),
  getEventListeners: (target, name) => viewOf(target, 'listeners').listeners(name),
  listenerCount: (target, name) => viewOf(target, 'listenerCount').listenerCount(name),
  getMaxListeners: (target) => viewOf(target, 'getMaxListeners').getMaxListeners(),

  setMaxListeners(limit = defaultMaxListeners, ...targets) {
    checkLimit(limit, 'setMaxListeners');
    if (targets.length === 0) defaultMaxListeners = limit;
    for (const target of targets) viewOf(target, 'setMaxListeners', 'eventTargets').setMaxListeners(limit);
  },
});

Object.defineProperties(EventEmitter, Object.getOwnPropertyDescriptors({
  get defaultMaxListeners() { return defaultMaxListeners; },
  set defaultMaxListeners(limit) {
    checkLimit(limit, 'defaultMaxListeners');
    defaultMaxListeners = limit;
  },
  get captureRejections() { return prototype[captures]; },
  set captureRejections(value) {
    checkBoolean(value, 'EventEmitter.captureRejections');
    prototype[captures] = value;
  },
}));
