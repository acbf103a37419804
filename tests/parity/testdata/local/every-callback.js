const { AsyncLocalStorage } = require('async_hooks');
const { EventEmitter } = require('events');
const fs = require('fs/promises');
const id = new AsyncLocalStorage();
const show = (what) => () => console.log(what, id.getStore() ?? 'none');
const { promise, resolve } = Promise.withResolvers();
const emitter = new EventEmitter();
let snapshot;

id.run('a', () => {
  process.nextTick(show('tick'));
  queueMicrotask(show('microtask'));
  promise.then(show('handler'));
  emitter.on('x', show('listener'));
  snapshot = AsyncLocalStorage.snapshot();
  (async () => {
    await promise;
    show('await')();
    await id.run('inner', async () => { await fs.stat('.'); show('child')(); });
    show('after the child')();
    setImmediate(() => {
      show('immediate')();
      let runs = 0;
      const interval = setInterval(() => { show('interval')(); if (++runs === 2) clearInterval(interval); }, 1);
    });
  })();
});
id.run('b', () => {
  resolve();
  emitter.emit('x');
  snapshot(show('snapshot'));
  show('after the snapshot')();
});
process.nextTick(show('outside'));
process.on('exit', show('exit'));
// Output:
// listener b
// snapshot a
// after the snapshot b
// tick a
// outside none
// microtask a
// handler a
// await a
// child inner
// after the child a
// immediate a
// interval a
// interval a
// exit none
