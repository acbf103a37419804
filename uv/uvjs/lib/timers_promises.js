'use strict';
// The module 'timers/promises'.

const errors = require('internal/errors');
const timers = require('internal/scheduling');

const aborted = (signal) => new errors.AbortError(undefined, { cause: signal.reason });
const onAbort = (signal, fn) => require('internal/abort').addAbortListener(signal, fn);

function checkDelay(delay) {
  if (delay !== undefined) errors.checkNumber(delay, 'delay');
}

// readOptions throws if the signal is aborted already.
function readOptions(options = {}) {
  errors.checkObject(options, 'options');
  const { signal, ref = true } = options;
  errors.checkSignal(signal, 'options.signal');
  errors.checkBoolean(ref, 'options.ref');
  if (signal?.aborted) throw aborted(signal);
  return { signal, ref };
}

// wait returns a promise for the timeout or the immediate that start makes.
function wait(options, start) {
  let signal, listener;
  const promise = new Promise((resolve, reject) => {
    let ref = true;
    if (options !== undefined) ({ signal, ref } = readOptions(options));
    const timer = start(resolve);
    if (!ref) timer.unref();
    if (signal === undefined) return;
    listener = onAbort(signal, () => {
      timer[Symbol.dispose]();
      reject(aborted(signal));
    });
  });
  return listener === undefined ? promise : promise.finally(() => listener[Symbol.dispose]());
}

function setTimeout(delay, value, options) {
  return wait(options, (resolve) => {
    checkDelay(delay);
    return timers.setTimeout(resolve, delay, value);
  });
}

function setImmediate(value, options) {
  return wait(options, (resolve) => timers.setImmediate(resolve, value));
}

// An IntervalIterator is what an async generator would be, if goja had them. Its timer starts
// with the first call of next, and it counts the periods that nobody was waiting for.
class IntervalIterator {
  #delay;
  #value;
  #options;
  #signal;
  #interval;
  #listener;
  #owed = 0;
  #wake;
  #done = false;
  #last = Promise.resolve();

  constructor(delay, value, options) {
    [this.#delay, this.#value, this.#options] = [delay, value, options];
  }

  [Symbol.asyncIterator]() {
    return this;
  }

  next() {
    const starting = this.#interval === undefined && !this.#done;
    return this.#inTurn(starting ? this.#take() : this.#last.then(() => this.#take()));
  }

  return(value) {
    return this.#inTurn(this.#last.then(() => {
      this.#finish();
      return { value, done: true };
    }));
  }

  // inTurn makes later calls wait for this one.
  #inTurn(result) {
    this.#last = result.catch(() => {});
    return result.then();
  }

  async #take() {
    if (this.#done) return { value: undefined, done: true };
    try {
      if (this.#interval === undefined) this.#start();
      if (this.#owed === 0 && !this.#signal?.aborted) await new Promise((resolve) => { this.#wake = resolve; });
      if (this.#owed === 0) throw aborted(this.#signal);
    } catch (error) {
      this.#finish();
      throw error;
    }
    this.#owed--;
    return { value: this.#value, done: false };
  }

  #start() {
    checkDelay(this.#delay);
    const { signal, ref } = readOptions(this.#options);
    this.#signal = signal;
    this.#interval = timers.setInterval(() => {
      this.#owed++;
      this.#wake?.();
    }, this.#delay);
    if (!ref) this.#interval.unref();
    this.#listener = signal && onAbort(signal, () => {
      this.#interval.close();
      this.#wake?.();
    });
  }

  #finish() {
    this.#done = true;
    this.#interval?.close();
    this.#listener?.[Symbol.dispose]();
  }
}

function setInterval(delay, value, options) {
  return new IntervalIterator(delay, value, options);
}

class Scheduler {
  constructor() {
    throw errors.coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
  }

  wait(delay, options) {
    checkScheduler(this);
    return setTimeout(delay, undefined, options);
  }

  yield() {
    checkScheduler(this);
    return setImmediate();
  }
}

const scheduler = Object.create(Scheduler.prototype);

function checkScheduler(self) {
  if (self !== scheduler) throw errors.coded(TypeError, 'ERR_INVALID_THIS', 'Value of "this" must be of type Scheduler');
}

module.exports = { setTimeout, setImmediate, setInterval, scheduler };
