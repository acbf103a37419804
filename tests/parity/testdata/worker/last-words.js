const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  const worker = follow(new Worker(__filename)).on('online', () => worker.postMessage(0));
} else {
  process.on('exit', () => parentPort.postMessage(2));
  parentPort.on('message', () => {
    parentPort.postMessage(1);
    process.exit();
  });
}

// Output:
// online
// message 1
// message 2
// exit 0
