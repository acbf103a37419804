const aborted = (signal) => new Promise((resolve) => signal.addEventListener('abort', resolve));
const wait = async (name, signal) => { await aborted(signal); console.log(name); };
const controller = new AbortController();
wait('first', controller.signal);
wait('second', controller.signal);
setTimeout(() => {
  console.log('earlier timer');
  queueMicrotask(() => console.log('before'));
  controller.abort();
  queueMicrotask(() => console.log('after'));
  process.nextTick(() => console.log('tick'));
}, 5);
const timeout = AbortSignal.timeout(5);
wait('timed out', timeout);
setTimeout(() => console.log('later timer', timeout.aborted), 5);
// Output:
// earlier timer
// tick
// before
// first
// second
// after
// timed out
// later timer true
