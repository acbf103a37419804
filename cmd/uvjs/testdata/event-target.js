const { addAbortListener, getEventListeners } = require('events');
const codeOf = (fn) => { try { fn(); } catch (error) { return error.code; } };
process.on('uncaughtException', (error) => console.log('uncaught', error.message));

const target = new EventTarget();
const removal = new AbortController();
const twice = (event) => console.log('twice', event.detail, event.target === target);
target.addEventListener('a', twice);
target.addEventListener('a', twice);
target.addEventListener('a', twice, { capture: true, signal: removal.signal });
target.addEventListener('a', () => { throw new Error('from a listener'); }, { once: true });
target.addEventListener('a', { handleEvent(event) { event.preventDefault(); event.stopImmediatePropagation(); } });
target.addEventListener('a', () => console.log('never'));
console.log(target.dispatchEvent(new CustomEvent('a', { detail: 1, cancelable: true })));
removal.abort();
console.log(target.dispatchEvent(new CustomEvent('a', { detail: 2 })));
console.log(codeOf(() => target.dispatchEvent({})), codeOf(() => new Event()), codeOf(() => new AbortSignal()));
console.log([[[new CustomEvent('a')]]], CustomEvent.length);

// A result of any has aborted before its source's listeners run, and its own run after those.
const [one, other] = [new AbortController(), new AbortController()];
const inner = AbortSignal.any([one.signal, other.signal]);
const outer = AbortSignal.any([inner]);
const unheard = AbortSignal.any([one.signal, other.signal]);
outer.onabort = () => console.log('outer', outer.reason);
inner.addEventListener('abort', (event) => console.log('inner', event.isTrusted));
other.signal.addEventListener('abort', (event) => {
  console.log('source', inner.aborted, outer.aborted);
  event.stopImmediatePropagation();
  one.abort('later');
});
addAbortListener(other.signal, () => console.log('cannot be stopped'));
addAbortListener(other.signal, () => console.log('never'))[Symbol.dispose]();
other.abort('first');
console.log(unheard.reason, AbortSignal.any([one.signal, other.signal]).reason, AbortSignal.any([]).aborted, one);

const { reason } = AbortSignal.abort();
console.log(reason.name, reason.code, reason.message, reason instanceof DOMException, reason instanceof Error);
console.log(codeOf(() => AbortSignal.abort().throwIfAborted()), codeOf(() => AbortSignal.timeout(-1)));

// A timeout keeps nothing alive.
AbortSignal.timeout(1e9).onabort = () => console.log('never');
const alive = setTimeout(() => {}, 1e9);
const soon = AbortSignal.timeout(1);
soon.addEventListener('abort', () => {
  console.log(soon.reason.name, getEventListeners(soon, 'abort').length);
  clearTimeout(alive);
}, { once: true });
