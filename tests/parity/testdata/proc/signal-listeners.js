const alive = setTimeout(() => {}, 1e6);
let count = 0;
process.once('SIGUSR2', () => {
  console.log('once');
  process.nextTick(() => console.log('tick'));
  setImmediate(() => {
    console.log('immediate');
    process.kill(process.pid, 'SIGUSR2');
  });
});
process.on('SIGUSR2', () => {
  console.log('on', ++count);
  if (count === 2) clearTimeout(alive); // the listener keeps nothing alive
});
process.kill(process.pid, 'SIGUSR2');
console.log('main');

// Output:
// main
// once
// on 1
// tick
// immediate
// on 2
