'use strict';
// Node's side of handoffs.go.

const { AsyncLocalStorage } = require('async_hooks');
const EventEmitter = require('events');
const { PassThrough } = require('stream');
const timers = require('timers/promises');
const { Worker } = require('worker_threads');
const { inFlight } = require('../node.js');
const scheduling = require('./scheduling.js');

const TASKS = 100;
const HOUR = 3600e3;

const requestID = new AsyncLocalStorage();
const withLocal = (name) => (n, done) => requestID.run(1, scheduling[name], n, done);

const repeated = (step) => async (n, done) => {
  for (let i = 0; i < n; i++) await step(i);
  done();
};

// withWorker runs a workload beside one worker that has this message handler.
function withWorker(handler, workload) {
  let worker;
  return (n, done) => {
    worker ??= new Worker(`const port = require('worker_threads').parentPort; port.on('message', ${handler})`, { eval: true });
    worker.ref();
    workload(worker, n, () => {
      worker.removeAllListeners('message').unref();
      done();
    });
  };
}

module.exports = {
  'local-tick': withLocal('tick-chain'),
  'local-await': withLocal('await-interleaved'),
  'local-timer': withLocal('timer-fire'),
  'local-then': withLocal('then-chain'),
  'local-run'(n, done) {
    const get = () => requestID.getStore();
    for (let i = 0; i < n; i++) requestID.run(i, get);
    done();
  },
  cancel: repeated(() => {
    const controller = new AbortController();
    queueMicrotask(() => controller.abort(0));
    return new Promise((resolve) => controller.signal.addEventListener('abort', resolve));
  }),
  'with-timeout'(n, done) {
    for (let i = 0; i < n; i++) {
      const controller = new AbortController();
      clearTimeout(setTimeout(() => controller.abort(), HOUR));
      controller.abort(0);
    }
    done();
  },
  'sleep-context': repeated(() => {
    const controller = new AbortController();
    const sleep = timers.setTimeout(HOUR, 0, { signal: controller.signal });
    controller.abort(0);
    return sleep.catch(() => {});
  }),
  'on-settled'(n, done) {
    const settled = Promise.resolve(0);
    let left = n;
    const handler = () => { if (--left === 0) done(); };
    for (let i = 0; i < n; i++) settled.then(handler, handler);
  },
  async queue(n, done) {
    const queue = new PassThrough({ objectMode: true });
    (async () => {
      for (let i = 0; i < n; i++) if (!queue.write(i)) await EventEmitter.once(queue, 'drain');
      queue.end();
    })();
    for await (const _ of queue);
    done();
  },
  async events(n, done) {
    const emitter = new EventEmitter();
    const events = EventEmitter.on(emitter, 'event');
    emitter.emit('event', 0);
    for await (const [i] of events) {
      if (i === n - 1) break;
      queueMicrotask(() => emitter.emit('event', i + 1));
    }
    done();
  },
  'single-flight'(n, done) {
    const flights = new Map();
    const load = async (key) => {
      try { return await 0; } finally { flights.delete(key); }
    };
    Promise.all(Array.from({ length: TASKS }, async (_, task) => {
      for (let i = 0; i < n / TASKS; i++) {
        const key = task % 10;
        if (!flights.has(key)) flights.set(key, load(key));
        await flights.get(key);
      }
    })).then(done);
  },
  recv: withWorker('(n) => { for (let i = 0; i < n; i++) port.postMessage(i); }', async (worker, n, done) => {
    worker.postMessage(n);
    for await (const [i] of EventEmitter.on(worker, 'message')) if (i === n - 1) break;
    done();
  }),
  send: withWorker('(left) => { if (left === 0) port.postMessage(0); }', (worker, n, done) => {
    worker.on('message', done);
    while (n-- > 0) worker.postMessage(n);
  }),
  lane: withWorker('(v) => port.postMessage(v)', (worker, n, done) => {
    const waiting = [];
    worker.on('message', () => waiting.shift()());
    inFlight((step) => {
      new Promise((resolve) => waiting.push(resolve)).then(step);
      worker.postMessage(0);
    })(n, done);
  }),
};
