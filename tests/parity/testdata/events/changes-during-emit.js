const e = new (require('events'))();
const second = (n) => console.log('second', n);
e.on('x', (n) => {
  console.log('first', n);
  e.off('x', second);
  if (n === 1) e.on('x', (n) => console.log('added', n));
});
e.on('x', second);
console.log(e.emit('x', 1), e.listenerCount('x'));
console.log(e.emit('x', 2), e.emit('y'));
// Output:
// first 1
// second 1
// true 2
// first 2
// added 2
// true false
