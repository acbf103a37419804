const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  const worker = follow(new Worker(__filename)).on('message', () => worker.unref());
  process.on('exit', () => console.log('parent exit'));
} else {
  parentPort.on('message', () => {});
  parentPort.postMessage(1);
}

// Output:
// online
// message 1
// parent exit
