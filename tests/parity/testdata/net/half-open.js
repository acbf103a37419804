const { watch, pair, inTwoTurns } = require('../sockets');
pair((a, b) => {
  b.allowHalfOpen = true;
  watch('a', a).on('data', (p) => console.log('a data', `${p}`));
  watch('b', b).on('end', () => inTwoTurns(() => {
    b.write('late');
    inTwoTurns(() => b.end());
  }));
  a.end();
});
// Output:
// a finish
//  tick after finish
//  microtask after finish
// b end
//  tick after end
//  microtask after end
// a data late
// b finish
//  tick after finish
//  microtask after finish
// a end
//  tick after end
//  microtask after end
// a close false
// b close false
