require('./server.cjs')({}, (resolver) => {
  resolver.resolve4('silent.test').catch((error) => console.log(error.code));
  resolver.resolve4('host.test').then(() => {
    console.log('answer');
    setTimeout(() => {
      console.log('timer');
      resolver.cancel();
    });
    setImmediate(() => console.log('immediate'));
    process.nextTick(() => console.log('tick'));
    queueMicrotask(() => console.log('microtask'));
  });
  console.log('asked');
});

// Output:
// asked
// answer
// microtask
// tick
// immediate
// timer
// ECANCELLED
