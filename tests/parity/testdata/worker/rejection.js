const { Worker, isMainThread, parentPort } = require('node:worker_threads');
const follow = require('./follow.cjs');

if (isMainThread) {
  follow(new Worker(__filename));
} else {
  parentPort.on('message', () => {});
  Promise.reject(new Error('boom'));
}

// Output:
// online
// error boom
// exit 1
