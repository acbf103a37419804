package looptest

// The functions that a scenario's JavaScript may begin with. It has only those
// that it needs.

const logHelper = `const log = (line) => require('fs').writeSync(1, line + '\n'); // console.log would queue ticks
`

const (
	showHelper = iota
	reportHelper
	busyHelper
	repeatHelper
	closeHelper
	chainHelper
	contextHelper
	waitHelper
	postHelper
	helperCount
)

var helpers = [helperCount]string{
	showHelper: `function show(v) {
  if (Array.isArray(v)) return '[' + v.map(show) + ']';
  if (v instanceof Error) return v.errors ? 'aggregate' + show(v.errors) : v.name;
  return v && v.status ? v.status + ':' + show('value' in v ? v.value : v.reason) : String(v);
}
`,
	reportHelper: `const reasons = new Map();
process.on('uncaughtException', (reason) => log('uncaughtException ' + show(reason)));
process.on('unhandledRejection', (reason, p) => { reasons.set(p, reason); log('unhandledRejection ' + show(reason)); });
process.on('rejectionHandled', (p) => log('rejectionHandled ' + show(reasons.get(p))));
`,
	busyHelper: `const cell = new Int32Array(new SharedArrayBuffer(4));
function busy(ms) {
  const end = performance.now() + ms;
  while (performance.now() < end) Atomics.wait(cell, 0, 0, end - performance.now());
}
`,
	repeatHelper: `function repeat(times, fn, ms) {
  const interval = setInterval(() => { if (--times === 0) clearInterval(interval); fn(); }, ms);
  return interval;
}
`,
	closeHelper: `const { Pipe, constants } = process.binding('pipe_wrap'); // a bare libuv handle
`,
	chainHelper: `function chain(links, schedule, fn) {
  schedule(links > 1 ? () => chain(links - 1, schedule, fn) : fn);
}
`,
	contextHelper: `const context = new (require('async_hooks').AsyncLocalStorage)();
`,
	waitHelper: `function wait(ms, fn) { // slow I/O that wakes the poll phase once
  require('child_process').spawn('sleep', [(ms / 1000).toFixed(6)], { stdio: 'ignore' }).once('exit', fn);
}
`,
	postHelper: `const posted = [], { port1, port2 } = new MessageChannel();
port2.on('message', () => { if (posted.length === 1) port2.unref(); posted.shift()(); }).unref();
function post(fn) { posted.push(fn); port2.ref(); port1.postMessage(null); }
`,
}
