const async = require('async');

const later = (value) => (callback) => setImmediate(callback, null, value);

async function main() {
  console.log(await async.series([later(1), later(2)]), await async.parallel({ a: later('x'), b: later(['y']) }));
  console.log(await async.waterfall([later(2), (n, next) => process.nextTick(next, null, n * 3), async (n) => n + 1]));
  console.log(await async.mapLimit([1, 2, 3, 4], 2, (n, next) => {
    console.log('start', n);
    async.setImmediate(() => { console.log('end', n); next(null, n * n); });
  }));
  console.log(await async.auto({ a: later(1), b: ['a', ({ a }, next) => async.nextTick(next, null, a + 1)] }));

  let attempts = 0;
  console.log(await async.retry({ times: 5, interval: 2 }, (next) => next(++attempts < 3 ? new Error('again') : null, attempts)));
  console.log(await new Promise((resolve) => { async.timeout(() => {}, 2)((error) => resolve(error.code)); }));

  const queue = async.queue((job, next) => { console.log('job', job); setImmediate(next); }, 2);
  queue.push([1, 2, 3], () => console.log('done, with', queue.length(), 'waiting'));
  queue.unshift(0);
  await queue.drain();
  console.log('drained');
}

main();
