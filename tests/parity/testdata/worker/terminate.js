const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  const worker = follow(new Worker(__filename));
  worker.on('message', () => worker.terminate().then(() => console.log('terminated')));
} else {
  setInterval(() => {}, 1000);
  parentPort.postMessage(1);
}

// Output:
// online
// message 1
// exit 1
// terminated
