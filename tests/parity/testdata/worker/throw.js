const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  const worker = follow(new Worker(__filename)).on('message', () => worker.postMessage(0));
} else {
  parentPort.postMessage(1);
  parentPort.on('message', () => { throw new Error('boom'); });
}

// Output:
// online
// message 1
// error boom
// exit 1
