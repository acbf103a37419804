require('./server.cjs')({}, async (resolver) => {
  for (const host of ['alias.test', 'large.test', 'old.test', 'forged.test', 'bücher.test']) {
    console.log(host, ...await resolver.resolve4(host));
  }
});

// Output:
// alias.test 192.0.2.2 192.0.2.1
// large.test 192.0.2.2 192.0.2.1
// old.test 192.0.2.2 192.0.2.1
// forged.test 192.0.2.2 192.0.2.1
// bücher.test 192.0.2.2 192.0.2.1
