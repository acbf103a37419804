// Listeners that are added while an abort is being dispatched.
const controller = new AbortController();
const source = controller.signal;
const [first, second, third, fourth] = [1, 2, 3, 4].map(() => AbortSignal.any([source]));
const listen = (signal, name, then) => signal.addEventListener('abort', () => {
  console.log(name);
  then?.();
});

listen(source, 'source', () => {
  listen(source, 'added to the source', () => listen(source, 'added by the last listener'));
  listen(second, 'added to the second');
  listen(AbortSignal.any([source]), 'made after the abort');
});
listen(source, 'source again');
listen(third, 'third', () => {
  listen(first, 'added after its turn');
  listen(fourth, 'added to the fourth');
});
controller.abort();
listen(first, 'added after the abort');
