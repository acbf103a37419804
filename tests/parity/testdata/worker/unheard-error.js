const { Worker, isMainThread } = require('node:worker_threads');

if (isMainThread) {
  process.on('uncaughtException', (error) => console.log('uncaught', error.message));
  new Worker(__filename);
} else {
  throw new Error('boom');
}

// Output:
// uncaught boom
