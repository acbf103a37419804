'use strict';
// Node's side of workers.go.

const { Worker } = require('worker_threads');
const { inFlight } = require('../node.js');

// withWorker makes a workload whose rounds all use one worker, which runs listener.
const withWorker = (listener, round) => {
  let worker;
  return (n, done) => {
    worker ??= new Worker(`const { parentPort } = require('worker_threads'); parentPort.on('message', ${listener})`, { eval: true });
    worker.ref();
    worker.on('message', round(worker, n, () => {
      worker.removeAllListeners('message').unref();
      done();
    }));
  };
};

const echoed = (width, message, transfer = '') => withWorker(`(m) => parentPort.postMessage(m, ${transfer && '[m]'})`, (worker, n, done) => {
  let next, last;
  let sent = 0;
  inFlight((step) => {
    next = step;
    const m = message(++sent, last);
    worker.postMessage(m, transfer ? [m] : undefined);
  }, width)(n, done);
  return (m) => { last = m; next(); };
});

module.exports = {
  'worker-round-trip': echoed(1, (i) => i),
  'worker-records': echoed(48, (id) => ({ id, name: 'record', tags: ['one', 'two'] })),
  'worker-1MiB': echoed(1, (_, last) => last ?? new ArrayBuffer(1 << 20), 'transfer'),
  'worker-burst': withWorker('(n) => { for (let i = 0; i < n; i++) parentPort.postMessage(i); }', (worker, n, done) => {
    worker.postMessage(n);
    return () => --n || done();
  }),
  'worker-start': inFlight((step) => new Worker('', { eval: true }).on('exit', step), 1),
};
