const { callbackify, format, inspect, promisify } = require('util');

class Point { x = 1; get hidden() { return 2; } }
const cycle = { name: "it's\n" };
cycle.self = cycle;
console.log(-0, 1n, null, undefined, Symbol('s'), 'text', ['text'], [], {}, /a/g, new Date(0));
console.log(new Point(), Point, () => {}, function named() {}, Object.create(null), cycle);
console.log(new Map([[1, { a: 2 }]]), new Set('ab'), new Uint8Array(2), Buffer.from('hi'));
console.log({ 'a-b': 1, get c() { return 1; } }, { a: { b: { c: { d: 1 }, e: [] } } });
console.log({ first: 'x'.repeat(30), second: { third: 'y'.repeat(30) } });
console.log(inspect([[[[1]]]], { depth: null }), inspect({ [inspect.custom]: () => 'custom' }));
console.log(format('%s %d %i %j %O %% %s', 'a', '2', 3.5, { b: 1 }, [1]), format('100%', 1), format('%s', { a: { b: 1 } }));

promisify((a, callback) => callback(null, a))('promisified').then(console.log);
callbackify(() => Promise.reject(null))((error) => console.log(error.code));
