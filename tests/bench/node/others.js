'use strict';
// Node's side of others.go.

const EventEmitter = require('events');
const fs = require('fs');
const { inFlight } = require('../node.js');

const TASKS = 100;

const byte = Buffer.alloc(1);
const poolJob = inFlight((step) => require('crypto').randomFill(byte, step));

// listen takes a listener, and returns how to remove it.
const provoked = (listen, provoke) => (n, done) => {
  const alive = setInterval(() => {}, 1e6);
  const remove = listen(() => {
    if (--n > 0) return provoke();
    clearInterval(alive);
    remove();
    done();
  });
  provoke();
};

const onSignal = (name) => provoked((fn) => {
  process.on(name, fn);
  return () => process.off(name, fn);
}, () => process.kill(process.pid, name));

module.exports = {
  emit(n, done) {
    const emitter = new EventEmitter();
    let sum = 0;
    for (let i = 0; i < 3; i++) emitter.on('event', (v) => { sum += v; });
    for (let i = 0; i < n; i++) emitter.emit('event', i);
    done();
  },
  once(n, done) {
    const emitter = new EventEmitter();
    for (let i = 0; i < n; i++) emitter.once('event', () => {}).emit('event', i);
    done();
  },
  mutex(n, done) {
    let last = Promise.resolve();
    Promise.all(Array.from({ length: TASKS }, async () => {
      for (let i = 0; i < n / TASKS; i++) {
        const previous = last;
        let unlock;
        last = new Promise((resolve) => { unlock = resolve; });
        await previous;
        await null;
        unlock();
      }
    })).then(done);
  },
  work: poolJob,
  go: poolJob,
  lookup: inFlight((step) => require('dns').lookup('localhost', { all: true }, step)),
  'on-sigusr2': onSignal('SIGUSR2'),
  'on-sighup': onSignal('SIGHUP'),
  watch: provoked((fn) => {
    const watcher = fs.watch('.', fn);
    return () => watcher.close();
  }, () => fs.chmodSync('.', 0o700)),
};
