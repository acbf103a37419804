const { Worker, isMainThread, parentPort, workerData } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  const worker = follow(new Worker(__filename, { workerData: 10 }));
  for (const n of [1, 2]) worker.postMessage(n);
  worker.on('online', () => worker.postMessage(0));
  console.log('started');
} else {
  setTimeout(() => parentPort.on('message', (n) => n ? parentPort.postMessage(n * workerData) : parentPort.close()), 5);
}

// Output:
// started
// online
// message 10
// message 20
// exit 0
