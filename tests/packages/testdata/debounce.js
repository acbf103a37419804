const debounce = require('lodash.debounce');

// Each step starts from the call that ends the one before, so load cannot change the order.
const burst = (name, options, calls) => new Promise((resolve) => {
  const debounced = debounce((n) => {
    console.log(name, n);
    if (n === calls) resolve();
  }, 20, options);
  for (let n = 1; n <= calls; n++) debounced(n);
  console.log(name, 'has been called');
});

async function main() {
  await burst('trailing', {}, 5);
  await burst('leading', { leading: true }, 1);

  const cancelled = debounce(() => console.log('never'), 1);
  cancelled();
  cancelled.cancel();

  const flushed = debounce((a, b) => a + b, 5);
  console.log(flushed(1, 2), flushed(3, 4), flushed.flush());
}

main();
