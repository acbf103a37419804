require('./server.cjs')({ timeout: 20, tries: 1 }, (resolver) => {
  resolver.resolve4('silent.test').catch((error) => console.log(error.code));
  console.log('asked');
});

// Output:
// asked
// ETIMEOUT
