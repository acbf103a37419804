// What goja.go calls. Every Go callback is entered through a JavaScript function:
// goja runs its promise jobs whenever a call from Go leaves the stack empty.

function show(v) {
  if (Array.isArray(v)) return `[${v.map(show)}]`;
  if (v instanceof Error) return v.errors ? 'aggregate' + show(v.errors) : v.name;
  return v && v.status ? `${v.status}:${show('value' in v ? v.value : v.reason)}` : String(v);
}

function unwrap(outcome) {
  if (outcome.Thrown) throw outcome.Value;
  return outcome.Value;
}

const handler = (fn) => fn && ((value) => unwrap(fn(show(value))));

({
  script: (main) => { main(); },
  set: (kind, fn, ms) => globalThis['set' + kind](() => { fn(); }, ms),
  clear: (kind, handle) => globalThis['clear' + kind](handle),
  // goja has no queueMicrotask, and this is what its users write instead.
  microtask: (fn) => { Promise.resolve().then(() => { fn(); }); },
  promise: (executor) => new Promise((resolve, reject) => { executor({ resolve, reject }); }),
  settle: (resolvers, outcome) => resolvers[outcome.Thrown ? 'reject' : 'resolve'](outcome.Value),
  chain: (promise, onValue, onReason) => promise.then(handler(onValue), handler(onReason)),
  finally: (promise, fn) => promise.finally(() => unwrap(fn())),
  combine: (name, ...promises) => Promise[name](promises),
  async task(resume) {
    let step = resume('', false);
    while (!step.Done) {
      let value, thrown = false;
      try {
        value = await step.Value;
      } catch (reason) {
        value = reason;
        thrown = true;
      }
      step = resume(show(value), thrown);
    }
    return unwrap(step);
  },
});
