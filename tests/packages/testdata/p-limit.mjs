import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';

const limit = pLimit(2);
const storage = new AsyncLocalStorage();

const results = [1, 2, 3, 4, 5].map((n) => storage.run(`caller ${n}`, () => limit(async () => {
  console.log('start', n, storage.getStore(), limit.activeCount, limit.pendingCount);
  await setImmediate();
  if (n === 4) throw new Error('four');
  return n * n;
})));
process.nextTick(() => console.log('tick'));

Promise.allSettled(results).then((settled) => console.log(settled.map(({ value, reason }) => value ?? reason.message)));
