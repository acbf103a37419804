const EventEmitter = require('events');
const { errorMonitor, getEventListeners, getMaxListeners, on, once, setMaxListeners } = EventEmitter;
const codeOf = (fn) => { try { fn(); } catch (error) { return error.code ?? error.message; } };

// An emit calls the listeners that there were when it began.
const e = new EventEmitter();
const second = (...args) => console.log('second', args);
e.on('removeListener', (name, fn) => console.log('removed', name, fn === second));
e.once('a', second).prependListener('a', function () {
  console.log('first', this === e);
  e.off('a', second).on('a', () => console.log('added'));
});
console.log(e.listenerCount('a', second), e.listeners('a')[1] === second, e.rawListeners('a')[1].listener === second);
console.log(e.emit('a', 1, 2), e.emit('__proto__'), e.eventNames());
console.log(e.removeAllListeners().eventNames());

e.on(errorMonitor, (error) => console.log('monitor', String(error)));
console.log(codeOf(() => e.emit('error', new Error('unheard'))), codeOf(() => e.emit('error', 'text')));
console.log(codeOf(() => e.on('a', {})), codeOf(() => e.setMaxListeners(-1)), codeOf(() => getEventListeners({}, 'a')));

function Old() { EventEmitter.call(this); }
require('util').inherits(Old, EventEmitter);
const old = new Old();
setMaxListeners(1, old);
process.removeAllListeners('warning').on('warning', (w) => console.log(w.name, w.count, w.type, w.emitter === old));
old.on('b', second).on('b', second).on('b', second);
console.log(getMaxListeners(old), getEventListeners(old, 'b').length);

async function main() {
  const capturing = new EventEmitter({ captureRejections: true });
  capturing.on('a', async () => { throw new Error('captured'); }).emit('a');
  await once(capturing, 'b').catch((error) => console.log(error.message, capturing.listenerCount('b')));

  const source = new EventEmitter();
  process.nextTick(() => source.emit('a', 1, 2));
  Promise.resolve().then(() => console.log('a job'));
  console.log(await once(source, 'a'));

  Object.assign(source, { pause: () => console.log('pause'), resume: () => console.log('resume') });
  const values = on(source, 'a', { highWaterMark: 1, close: ['end'] });
  for (const value of [1, 2]) source.emit('a', value);
  setImmediate(() => ['a', 'end', 'a'].forEach((name) => source.emit(name, 3)));
  for await (const value of values) console.log(value);

  const controller = new AbortController();
  setImmediate(() => controller.abort('enough'));
  try {
    for await (const value of on(source, 'a', { signal: controller.signal })) console.log(value);
  } catch (error) {
    console.log(error.name, error.code, error.cause, source.eventNames(), getEventListeners(controller.signal, 'abort'));
  }
}
main();
