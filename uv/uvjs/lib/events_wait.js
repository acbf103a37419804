'use strict';
// events.once and events.on, which turn events into promises.

const { AbortError, checkNumber, checkObject, checkSignal, invalidType, outOfRange } = require('internal/errors');

const abortError = (signal) => new AbortError(undefined, { cause: signal.reason });

function checkOptions(options) {
  checkObject(options, 'options');
  checkSignal(options.signal, 'options.signal');
  if (options.signal?.aborted) throw abortError(options.signal);
}

// listen adds a listener to an emitter or an EventTarget, and returns what removes it.
function listen(source, method, name, listener) {
  if (typeof source?.on === 'function') {
    source[method](name, listener);
    return () => source.removeListener(name, listener);
  }
  if (typeof source?.addEventListener !== 'function') throw invalidType('emitter', 'EventEmitter', source);
  source.addEventListener(name, listener);
  return () => source.removeEventListener(name, listener);
}

// subscribe calls onEvent with each event's arguments, and onFailure for an error or
// an abort. It returns the functions that undo that.
function subscribe(source, method, name, signal, onEvent, onFailure) {
  const removers = [listen(source, method, name, (...args) => onEvent(args))];
  if (name !== 'error' && typeof source.on === 'function') removers.push(listen(source, method, 'error', onFailure));
  if (signal) {
    const listening = require('internal/abort').addAbortListener(signal, () => onFailure(abortError(signal)));
    removers.push(listening[Symbol.dispose]);
  }
  return removers;
}

async function once(source, name, options = {}) {
  checkOptions(options);
  return new Promise((resolve, reject) => {
    const finish = (settle) => (value) => {
      for (const remove of removers) remove();
      settle(value);
    };
    const removers = subscribe(source, 'once', name, options.signal, finish(resolve), finish(reject));
  });
}

function waterMark(name, value) {
  checkNumber(value, name);
  if (!Number.isInteger(value) || value < 1) throw outOfRange(name, 'an integer >= 1', value);
  return value;
}

// A Queue stands in for an array, whose shift moves every element in goja.
class Queue {
  #first;
  #last;
  length = 0;

  push(value) {
    const link = { value, next: undefined };
    if (this.length === 0) this.#first = link;
    else this.#last.next = link;
    this.#last = link;
    return ++this.length;
  }

  shift() {
    const { value, next } = this.#first;
    this.#first = next;
    if (--this.length === 0) this.#last = undefined;
    return value;
  }
}

function on(source, name, options = {}) {
  checkOptions(options);
  const high = waterMark('options.highWaterMark', options.highWaterMark ?? Number.MAX_SAFE_INTEGER);
  const low = waterMark('options.lowWaterMark', options.lowWaterMark ?? 1);
  const unread = new Queue(); // events that came before their call of next
  const readers = new Queue(); // calls of next that came before their event
  let paused = false;
  let ended = false;
  let failure; // holds the reason, until a call of next takes it

  function push(value) {
    if (readers.length > 0) {
      readers.shift().resolve({ value, done: false });
      return;
    }
    if (unread.push(value) > high && !paused) {
      paused = true;
      source.pause();
    }
  }

  function fail(reason) {
    if (readers.length > 0) readers.shift().reject(reason);
    else failure = { reason };
    end();
  }

  function end() {
    ended = true;
    for (const remove of removers.splice(0)) remove();
    const result = { value: undefined, done: true };
    while (readers.length > 0) readers.shift().resolve(result);
    return Promise.resolve(result);
  }

  const removers = subscribe(source, 'on', name, options.signal, push, fail);
  for (const closing of options.close ?? []) removers.push(listen(source, 'on', closing, end));

  return {
    next() {
      if (unread.length > 0) {
        const value = unread.shift();
        if (paused && unread.length < low) {
          paused = false;
          source.resume();
        }
        return Promise.resolve({ value, done: false });
      }
      if (failure) {
        const { reason } = failure;
        failure = undefined;
        return Promise.reject(reason);
      }
      return ended ? end() : new Promise((resolve, reject) => { readers.push({ resolve, reject }); });
    },
    return: end,
    throw(error) {
      if (!(error instanceof Error)) throw invalidType('EventEmitter.AsyncIterator', 'Error', error);
      fail(error);
    },
    [Symbol.asyncIterator]() { return this; },
  };
}

module.exports = { once, on };
