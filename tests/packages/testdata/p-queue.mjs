import { setImmediate } from 'node:timers/promises';
import PQueue from 'p-queue';

async function main() {
  const queue = new PQueue({ concurrency: 2 });
  for (const event of ['active', 'empty', 'idle']) queue.addEventListener(event, () => console.log(event, queue.size, queue.pending));
  for (const priority of [0, 0, 1, 5, 3]) queue.add(() => setImmediate(priority), { priority }).then(console.log);
  await queue.onIdle();

  const forever = () => new Promise(() => {});
  await queue.add(forever, { timeout: 2 }).catch((error) => console.log(error.name));

  const controller = new AbortController();
  const aborted = queue.add(forever, { signal: controller.signal });
  controller.abort();
  await aborted.catch((error) => console.log(error.name, error.message));

  const paced = new PQueue({ interval: 3, intervalCap: 2 });
  console.log(await paced.addAll([1, 2, 3, 4, 5].map((n) => () => n)));
}

main();
