const { watch, pair } = require('../sockets');
pair((a, b) => {
  b.destroy();
  console.log(watch('a', a).write('x'));
  setImmediate(() => console.log('immediate'));
});
// Output:
// false
// a error EPIPE
//  tick after error
//  microtask after error
// a close true
// immediate
