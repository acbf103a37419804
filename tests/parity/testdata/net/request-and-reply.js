const { watch, pair } = require('../sockets');
pair((a, b) => {
  watch('a', a).on('data', (p) => console.log('a data', `${p}`));
  watch('b', b).on('data', (p) => {
    console.log('b data', `${p}`);
    setImmediate(() => console.log('immediate'));
    b.end('pong');
  });
  console.log(a.write('ping'));
});
// Output:
// true
// b data ping
// b finish
//  tick after finish
//  microtask after finish
// immediate
// a data pong
// a end
//  tick after end
//  microtask after end
// a finish
//  tick after finish
//  microtask after finish
// a close false
// b end
//  tick after end
//  microtask after end
// b close false
