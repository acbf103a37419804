const { AsyncLocalStorage } = require('async_hooks');
const id = new AsyncLocalStorage();
const show = (what) => () => console.log(what, id.getStore() ?? 'none');
process.on('uncaughtException', show('uncaught'));
process.on('unhandledRejection', show('unhandled'));
id.run('thrower', () => setImmediate(() => { throw new Error('boom'); }));
setImmediate(show('next'));
id.run('rejecter', async () => { await null; throw new Error('boom'); });
// Output:
// unhandled rejecter
// uncaught thrower
// next none
