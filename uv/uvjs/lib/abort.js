'use strict';
// AbortController and AbortSignal.

const { DOMException } = require('internal/dom_exception');
const { checkFunction, checkNumber, checkSignal, coded, invalidType, outOfRange } = require('internal/errors');
const { Event, EventTarget, emitterView, listenersChanged, trust, unstoppable } = require('internal/event_target');

const inspectCustom = Symbol.for('nodejs.util.inspect.custom');
const permit = Symbol('permit'); // only this file may make a signal
const byOrder = (a, b) => a.order - b.order;
const defaultReason = () => new DOMException('This operation was aborted', 'AbortError');

let order = 0; // counts signals and aborts, to tell which came first
let abort;

// goja has no weak references. So that a signal which lives long does not keep every
// result of AbortSignal.any, such a result asks its sources whether they have aborted,
// and they know of it only while it has listeners.
class AbortSignal extends EventTarget {
  #order = order++;
  // Once aborted: the reason, the order of the abort, the followers whose event is still due,
  // and the order of the last that has had it.
  #outcome;
  #sources; // of a result of any
  #followers = new Set();
  #handler = null;
  #callHandler;

  constructor(key = undefined) {
    if (key !== permit) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
    emitterView(this).setMaxListeners(0);
  }

  static {
    abort = (signal, reason) => {
      if (signal.#outcome) return;
      const outcome = { reason, order: order++, due: [...signal.#followers].sort(AbortSignal.#latestFirst), reached: -1 };
      signal.#outcome = outcome;
      for (const follower of outcome.due) follower.#follow(false);
      signal.dispatchEvent(trust(new Event('abort')));
      while (outcome.due.length > 0) {
        const follower = outcome.due.pop();
        outcome.reached = follower.#order;
        follower.dispatchEvent(trust(new Event('abort')));
      }
      outcome.reached = Infinity;
    };
  }

  static #latestFirst(a, b) { return b.#order - a.#order; }

  static abort(reason = defaultReason()) {
    const signal = new AbortSignal(permit);
    abort(signal, reason);
    return signal;
  }

  static timeout(delay) {
    checkNumber(delay, 'delay');
    if (!Number.isInteger(delay)) throw outOfRange('delay', 'an integer', delay);
    if (delay < 0 || delay >= 2 ** 32) throw outOfRange('delay', `>= 0 && <= ${2 ** 32 - 1}`, delay);
    const signal = new AbortSignal(permit);
    setTimeout(() => abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError')), delay).unref();
    return signal;
  }

  static any(signals) {
    if (typeof signals !== 'object' || !signals?.[Symbol.iterator]) throw invalidType('signals', 'Array', signals);
    const list = [...signals];
    list.forEach((each, i) => {
      if (!(each instanceof AbortSignal)) throw invalidType(`signals[${i}]`, 'AbortSignal', each);
    });
    const signal = new AbortSignal(permit);
    signal.#outcome = list.find((each) => each.#settle())?.#outcome;
    signal.#sources = [...new Set(list.flatMap((each) => each.#sources ?? each))];
    return signal;
  }

  // settle returns the outcome, if there is one yet.
  #settle() {
    if (!this.#outcome && this.#sources) {
      this.#outcome = this.#sources.map((source) => source.#outcome).filter(Boolean).sort(byOrder)[0];
    }
    return this.#outcome;
  }

  #follow(wanted) {
    for (const source of this.#sources ?? []) {
      if (wanted) source.#followers.add(this);
      else source.#followers.delete(this);
    }
  }

  [listenersChanged](type, count) {
    if (type !== 'abort' || !this.#sources) return;
    const outcome = this.#settle();
    this.#follow(count > 0 && !outcome);
    // A listener that is added during the abort is in time until this signal's turn.
    const inTime = count > 0 && outcome && outcome.reached < this.#order && this.#order < outcome.order;
    if (inTime && !outcome.due.includes(this)) {
      outcome.due.push(this);
      outcome.due.sort(AbortSignal.#latestFirst);
    }
  }

  get aborted() { return this.#settle() !== undefined; }
  get reason() { return this.#settle()?.reason; }

  throwIfAborted() {
    if (this.#settle()) throw this.#outcome.reason;
  }

  get onabort() { return this.#handler; }

  set onabort(handler) {
    this.#handler = typeof handler === 'function' ? handler : null;
    this.#callHandler = this.#callHandler ?? ((event) => this.#handler.call(this, event));
    if (this.#handler) this.addEventListener('abort', this.#callHandler);
    else this.removeEventListener('abort', this.#callHandler);
  }

  [inspectCustom](depth, options, inspect) {
    return depth <= 0 ? '[AbortSignal]' : `AbortSignal ${inspect({ aborted: this.aborted }, options)}`;
  }
}

class AbortController {
  #signal = new AbortSignal(permit);

  get signal() { return this.#signal; }

  abort(reason = defaultReason()) { abort(this.#signal, reason); }

  [inspectCustom](depth, options, inspect) {
    return `AbortController ${inspect({ signal: this.signal }, options)}`;
  }
}

for (const { name, prototype } of [AbortSignal, AbortController]) {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}

// addAbortListener adds a listener that no other can keep from being called.
function addAbortListener(signal, listener) {
  checkSignal(signal, 'signal');
  if (signal === undefined) throw invalidType('signal', 'AbortSignal', signal);
  checkFunction(listener, 'listener');
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener('abort', listener, { once: true, [unstoppable]: true });
  return { [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
}

module.exports = { AbortController, AbortSignal, addAbortListener };
