const { watch, pair } = require('../sockets');
pair((a, b) => {
  watch('a', a).setTimeout(5).on('timeout', () => {
    console.log('still open', !a.destroyed);
    a.destroy();
    setImmediate(() => console.log('immediate'));
  });
  watch('b', b);
});
// Output:
// a timeout
// still open true
//  tick after timeout
//  microtask after timeout
// b end
//  tick after end
//  microtask after end
// b finish
//  tick after finish
//  microtask after finish
// immediate
// b close false
// a close false
