const e = new (require('events'))();
e.once('x', (n) => {
  console.log('outer', n, e.listenerCount('x'));
  process.nextTick(() => console.log('tick'));
  e.emit('x', 2);
});
e.once('x', (n) => console.log('inner', n));
e.on('x', (n) => console.log('always', n));
e.emit('x', 1);
console.log('emitted');
// Output:
// outer 1 2
// inner 2
// always 2
// always 1
// emitted
// tick
