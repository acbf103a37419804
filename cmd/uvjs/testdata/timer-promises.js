// How many jobs pass before a promise of timers/promises calls its handler.
const timers = require('timers/promises');

async function countJobs(name, promise) {
  let jobs = 0;
  const report = () => console.log(name, jobs);
  promise.then(report, report);
  for (; jobs < 10; jobs++) await null;
}

function aborted(start) {
  const controller = new AbortController();
  const promise = start({ signal: controller.signal });
  controller.abort();
  return promise;
}

async function main() {
  await countJobs('timeout', aborted((options) => timers.setTimeout(1e6, 0, options)));
  await countJobs('immediate', aborted((options) => timers.setImmediate(0, options)));
  await countJobs('interval', aborted((options) => timers.setInterval(1e6, 0, options).next()));
  await countJobs('aborted before', timers.setInterval(1e6, 0, { signal: AbortSignal.abort() }).next());

  const interval = timers.setInterval(1, Promise.resolve('awaited'));
  console.log(await interval.next());
  await timers.setTimeout(1);
  await timers.setTimeout(1);
  await countJobs('a period that has passed', interval.next());
  await countJobs('return', interval.return());
  await countJobs('after return', interval.next());
}
main();
