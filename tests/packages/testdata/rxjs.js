const { EventEmitter } = require('events');
const rx = require('rxjs');

const all = (source) => rx.lastValueFrom(source.pipe(rx.toArray()));

async function main() {
  console.log(await all(rx.merge(
    rx.scheduled(['async'], rx.asyncScheduler),
    rx.scheduled(['asap'], rx.asapScheduler),
    rx.from(Promise.resolve('promise')),
    rx.scheduled(['queue'], rx.queueScheduler))));
  console.log(await all(rx.interval(1).pipe(rx.take(6), rx.scan((sum, n) => sum + n), rx.bufferCount(2))));
  console.log(await all(rx.of(1, 2, 3).pipe(rx.concatMap((n) => rx.timer(4 - n).pipe(rx.map(() => n))))));
  console.log(await all(rx.of(1, 2, 3).pipe(rx.switchMap((n) => rx.of(n).pipe(rx.delay(2))))));
  console.log(await all(rx.NEVER.pipe(rx.timeout(2), rx.catchError((error) => rx.of(error.name)))));

  const emitter = new EventEmitter();
  const controller = new AbortController();
  const heard = all(rx.fromEvent(emitter, 'data').pipe(rx.takeUntil(rx.fromEvent(controller.signal, 'abort'))));
  emitter.emit('data', 1);
  emitter.emit('data', 2, 3);
  controller.abort();
  console.log(await heard, emitter.listenerCount('data'));

  process.once('uncaughtException', (error) => console.log('uncaught', error.message));
  rx.throwError(() => new Error('nobody listens')).subscribe();
}

main();
