const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  const worker = follow(new Worker(__filename)).on('message', (n) => {
    queueMicrotask(() => console.log('microtask', n));
    process.nextTick(() => console.log('tick', n));
    if (n === 4) worker.terminate();
  });
  worker.postMessage(0);
} else {
  parentPort.on('message', () => {
    const order = [];
    setTimeout(() => {
      for (const n of [...order, 4]) parentPort.postMessage(n);
    });
    setImmediate(() => order.push(3));
    queueMicrotask(() => order.push(2));
    process.nextTick(() => order.push(1));
  });
}

// Output:
// online
// message 1
// tick 1
// microtask 1
// message 2
// tick 2
// microtask 2
// message 3
// tick 3
// microtask 3
// message 4
// tick 4
// microtask 4
// exit 1
