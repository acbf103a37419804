'use strict';
// Node's side of scheduling.go.

const TASKS = 100;
const DELAYS = 10;
const HOUR = 3600e3;

const chain = (schedule) => (n, done) => {
  const step = () => (--n > 0 ? schedule(step) : done());
  schedule(step);
};

const burst = (schedule) => (n, done) => {
  let left = n;
  const step = () => { if (--left === 0) done(); };
  for (let i = 0; i < n; i++) schedule(step, i);
};

async function awaitLoop(n) {
  const settled = Promise.resolve(1);
  for (let i = 0; i < n; i++) await settled;
}

async function awaitCalls(n, done) {
  const increment = async (v) => v + 1;
  for (let v = 0; v < n;) v = await increment(v);
  done();
}

module.exports = {
  'tick-chain': chain(process.nextTick),
  'microtask-chain': chain(queueMicrotask),
  'then-chain'(n, done) {
    const increment = (v) => v + 1;
    let p = Promise.resolve(0);
    for (let i = 0; i < n; i++) p = p.then(increment);
    p.then(done);
  },
  'await-settled': (n, done) => awaitLoop(n).then(done),
  'await-interleaved': (n, done) => Promise.all(Array.from({ length: TASKS }, () => awaitLoop(n / TASKS))).then(done),
  'immediate-burst': burst((step) => setImmediate(step)),
  'immediate-chain': chain(setImmediate),
  'timer-set-clear'(n, done) {
    for (let i = 0; i < n; i++) clearTimeout(setTimeout(done, HOUR));
    done();
  },
  'timer-fire': burst((step, i) => setTimeout(step, 1 + i % DELAYS)),

  'tick-burst': burst((step) => process.nextTick(step)),
  'timer-capture'(n, done) {
    let sum = 0;
    for (let i = 0; i < n; i++) {
      setTimeout(() => {
        sum += i + 1;
        if (sum === n * (n + 1) / 2) done();
      }, 1 + i % 37);
    }
  },
  'timer-many-delays'(n, done) {
    const timers = [];
    for (let i = 0; i < n; i++) timers.push(setTimeout(done, HOUR + i * 7919 % n));
    for (const timer of timers) clearTimeout(timer);
    done();
  },
  'timer-refresh'(n, done) {
    const timers = Array.from({ length: 1000 }, () => setTimeout(done, HOUR));
    for (let i = 0; i < n; i++) timers[i % timers.length].refresh();
    for (const timer of timers) clearTimeout(timer);
    done();
  },
  'async-call': awaitCalls,
  'await-call': awaitCalls,
  'sleep-many': burst(async (step, i) => {
    await new Promise((resolve) => setTimeout(resolve, 1 + i % DELAYS));
    step();
  }),
  'promise-all': (n, done) => Promise.all(Array.from({ length: n }, (_, i) => Promise.resolve(i))).then(done),
};
