const { watch, pair, inTwoTurns } = require('../sockets');
pair((a, b) => {
  let received = 0;
  b.on('data', (p) => { received += p.length; }).on('end', () => console.log('received', received));
  watch('a', a).on('drain', () => inTwoTurns(() => {
    console.log(a.write('x'), a.writableLength);
    a.end();
  })).resume();
  console.log(a.write(Buffer.alloc(8 << 20)), a.write('x'));
});
// Output:
// false false
// a drain
//  tick after drain
//  microtask after drain
// true 0
// a finish
//  tick after finish
//  microtask after finish
// received 8388610
// a end
//  tick after end
//  microtask after end
// a close false
