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
  if (listener === undefined) return promise;
  // Node's result passes through two more promises, which decides its place among other jobs.
  return promise.then().finally(() => listener[Symbol.dispose]()).then();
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
  #calls = []; // of next and return, which are answered in turn

  constructor(delay, value, options) {
    [this.#delay, this.#value, this.#options] = [delay, value, options];
  }

  [Symbol.asyncIterator]() {
    return this;
  }

  next() {
    return this.#queue({ isReturn: false });
  }

  return(value) {
    return this.#queue({ isReturn: true, value });
  }

  #queue(call) {
    return new Promise((resolve, reject) => {
      this.#calls.push({ ...call, resolve, reject });
      if (this.#calls.length === 1) this.#answerCalls();
    });
  }

  // It awaits just where a generator would, so that each answer takes as many jobs.
  async #answerCalls() {
    while (this.#calls.length > 0) {
      const { isReturn, value, resolve, reject } = this.#calls[0];
      try {
        if (isReturn || this.#done) {
          resolve({ value: isReturn ? await value : undefined, done: true });
          this.#finish();
        } else {
          if (this.#interval === undefined) this.#start();
          if (this.#owed === 0 && !this.#signal?.aborted) await new Promise((wake) => { this.#wake = wake; });
          if (this.#owed === 0) throw aborted(this.#signal);
          this.#owed--;
          resolve({ value: await this.#value, done: false });
        }
      } catch (error) {
        this.#finish();
        reject(error);
      }
      this.#calls.shift();
    }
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
      this.#wake?.(Promise.resolve()); // with a promise, which takes the two jobs more that Node does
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
