const fs = require('fs');
const dir = process.argv[2];

fs.promises.stat(dir).then((info) => {
  console.log('stat', info.isDirectory());
  setTimeout(() => console.log('timeout'), 0);
  setImmediate(() => console.log('immediate'));
  process.nextTick(() => console.log('tick'));
  queueMicrotask(() => console.log('microtask'));
});
console.log('main');

// Output:
// main
// stat true
// microtask
// tick
// immediate
// timeout
