'use strict';
// Event, CustomEvent and EventTarget. As in Node, targets form no tree, so nothing bubbles.

const { checkObject, checkSignal, coded, invalidType, missing } = require('internal/errors');

const unstoppable = Symbol('unstoppable'); // an option: stopImmediatePropagation does not skip this listener
const listenersChanged = Symbol('listenersChanged'); // a method that a target may have

let stateOf; // an event's private fields
let trust; // marks an event as the runtime's own
let emitterView;

class Event {
  #state;

  constructor(type, options = undefined) {
    if (arguments.length === 0) throw missing('type');
    checkObject(options ?? {}, 'options');
    this.#state = {
      type: `${type}`,
      bubbles: Boolean(options?.bubbles),
      cancelable: Boolean(options?.cancelable),
      composed: Boolean(options?.composed),
      timeStamp: globalThis.performance?.now() ?? Date.now(),
      target: null,
      trusted: false,
      dispatching: false,
      passive: false,
      prevented: false,
      stopped: false,
      stoppedAtOnce: false,
    };
  }

  static {
    stateOf = (event) => event.#state;
    trust = (event) => {
      event.#state.trusted = true;
      return event;
    };
  }

  get type() { return this.#state.type; }
  get bubbles() { return this.#state.bubbles; }
  get cancelable() { return this.#state.cancelable; }
  get composed() { return this.#state.composed; }
  get timeStamp() { return this.#state.timeStamp; }
  get isTrusted() { return this.#state.trusted; }
  get target() { return this.#state.target; }
  get srcElement() { return this.#state.target; }
  get currentTarget() { return this.#state.dispatching ? this.#state.target : null; }
  get eventPhase() { return this.#state.dispatching ? Event.AT_TARGET : Event.NONE; }
  get defaultPrevented() { return this.#state.prevented; }
  get returnValue() { return !this.#state.prevented; }
  get cancelBubble() { return this.#state.stopped; }
  set cancelBubble(value) { if (value) this.#state.stopped = true; }

  composedPath() { return this.#state.dispatching ? [this.#state.target] : []; }
  stopPropagation() { this.#state.stopped = true; }
  stopImmediatePropagation() { this.#state.stopped = this.#state.stoppedAtOnce = true; }
  preventDefault() { if (this.#state.cancelable && !this.#state.passive) this.#state.prevented = true; }

  initEvent(type, bubbles = false, cancelable = false) {
    if (arguments.length === 0) throw missing('type');
    if (this.#state.dispatching) return;
    Object.assign(this.#state, { type: `${type}`, bubbles: Boolean(bubbles), cancelable: Boolean(cancelable) });
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    const { type, defaultPrevented, cancelable, timeStamp, constructor: { name } } = this;
    return depth < 0 ? name : `${name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, options)}`;
  }
}

['NONE', 'CAPTURING_PHASE', 'AT_TARGET', 'BUBBLING_PHASE'].forEach((name, value) => {
  for (const holder of [Event, Event.prototype]) Object.defineProperty(holder, name, { value, enumerable: true });
});

class CustomEvent extends Event {
  #detail;

  constructor(type, options = undefined) {
    super(...arguments); // which tells a missing type from undefined
    this.#detail = options?.detail ?? null;
  }

  get detail() { return this.#detail; }
}

function optionsOf(options) {
  if (typeof options === 'boolean') return { capture: options };
  if (typeof (options ?? {}) !== 'object' && typeof options !== 'function') throw invalidType('options', 'object', options);
  return options ?? {};
}

function isListener(callback) {
  if (callback === undefined || callback === null) return false;
  if (typeof callback !== 'function' && typeof callback !== 'object') throw invalidType('listener', 'EventListener', callback);
  return true;
}

// A listener's exception is uncaught, and does not keep the event from the others.
function report(error) {
  process.nextTick(() => { throw error; });
}

function invoke(callback, target, event) {
  try {
    const result = typeof callback === 'function' ? Reflect.apply(callback, target, [event]) : callback.handleEvent?.(event);
    if (typeof result?.then === 'function') result.then(undefined, report);
  } catch (error) {
    report(error);
  }
}

class EventTarget {
  // For each type: its listeners in order, and those that capture and the others by their callback.
  #types = new Map();
  #limit = require('events').defaultMaxListeners;
  #warned = false;

  static {
    emitterView = (target) => target instanceof EventTarget && {
      listeners: (type) => target.#listeners(type).map(({ callback }) => callback),
      listenerCount: (type) => target.#types.get(type)?.all.size ?? 0,
      getMaxListeners: () => target.#limit,
      setMaxListeners(limit) {
        target.#limit = limit;
        target.#warned = false;
      },
    };
  }

  #listeners(type) { return [...this.#types.get(type)?.all ?? []]; }

  addEventListener(type, callback, options = undefined) {
    if (arguments.length < 2) throw missing('type', 'listener');
    const { capture, once, passive, signal, [unstoppable]: always } = optionsOf(options);
    checkSignal(signal, 'options.signal');
    if (!isListener(callback) || signal?.aborted) return;

    type = `${type}`;
    if (!this.#types.has(type)) this.#types.set(type, { all: new Set(), capturing: new Map(), others: new Map() });
    const { all, capturing, others } = this.#types.get(type);
    const byCallback = capture ? capturing : others;
    if (byCallback.has(callback)) return;

    const listener = { callback, once, passive, always, removed: false };
    listener.remove = () => {
      listener.removed = true;
      signal?.removeEventListener('abort', listener.remove);
      byCallback.delete(callback);
      all.delete(listener);
      if (all.size === 0) this.#types.delete(type);
      this[listenersChanged]?.(type, all.size);
    };
    byCallback.set(callback, listener);
    all.add(listener);
    signal?.addEventListener('abort', listener.remove, { [unstoppable]: true });
    this[listenersChanged]?.(type, all.size);
    if (this.#limit > 0 && all.size > this.#limit && !this.#warned) this.#warn(type, all.size);
  }

  #warn(type, count) {
    this.#warned = true;
    const message = `Possible EventTarget memory leak detected. ${count} ${type} listeners added to ` +
      `${this.constructor.name}. MaxListeners is ${this.#limit}. Use events.setMaxListeners() to increase limit`;
    process.emitWarning(Object.assign(new Error(message), { name: 'MaxListenersExceededWarning', target: this, type, count }));
  }

  removeEventListener(type, callback, options = undefined) {
    if (arguments.length < 2) throw missing('type', 'listener');
    if (!isListener(callback)) return;
    const listeners = this.#types.get(`${type}`);
    listeners?.[optionsOf(options).capture ? 'capturing' : 'others'].get(callback)?.remove();
  }

  dispatchEvent(event) {
    if (arguments.length === 0) throw missing('event');
    if (!(event instanceof Event)) throw invalidType('event', 'Event', event);
    const state = stateOf(event);
    if (state.dispatching) throw coded(Error, 'ERR_EVENT_RECURSION', `The event "${state.type}" is already being dispatched`);

    const listeners = (this.#types.get(state.type)?.all ?? []).values();
    state.target = this;
    state.dispatching = true;
    // As in Node, a listener that is added meanwhile is called too, unless the last one added it.
    for (let next = listeners.next(); !next.done;) {
      const listener = next.value;
      next = listeners.next();
      if (listener.removed || (state.stoppedAtOnce && !listener.always)) continue;
      if (listener.once) listener.remove();
      state.passive = Boolean(listener.passive);
      invoke(listener.callback, this, event);
    }
    state.dispatching = state.passive = false;
    return !state.prevented;
  }
}

for (const { name, prototype } of [Event, CustomEvent, EventTarget]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

module.exports = { Event, CustomEvent, EventTarget, emitterView, listenersChanged, trust, unstoppable };
