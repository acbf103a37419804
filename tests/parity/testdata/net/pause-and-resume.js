const { watch, pair, inTwoTurns } = require('../sockets');
pair((a, b) => {
  watch('b', b).pause().on('data', (p) => {
    console.log('b data', `${p}`);
    process.nextTick(() => console.log(' tick after data'));
  });
  const steps = [() => a.write('one'), () => a.write('two'), () => a.end(), () => {}, () => {
    b.resume();
    console.log('resumed');
    queueMicrotask(() => console.log('microtask'));
  }];
  const next = () => { steps.shift()(); if (steps.length) inTwoTurns(next); };
  next();
});
// Output:
// resumed
// b data one
// b data two
//  tick after data
// b end
//  tick after data
//  tick after end
// microtask
//  microtask after end
// b finish
//  tick after finish
//  microtask after finish
// b close false
