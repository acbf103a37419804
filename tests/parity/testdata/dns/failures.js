require('./server.cjs')({ tries: 1 }, async (resolver, close) => {
  const ask = (host) => resolver.resolve4(host).catch((error) => console.log(host, error.code));
  for (const host of ['missing.test', 'empty.test', 'refused.test', 'broken.test', 'bad..test']) await ask(host);
  close();
  await ask('closed.test');
});

// Output:
// missing.test ENOTFOUND
// empty.test ENODATA
// refused.test EREFUSED
// broken.test ESERVFAIL
// bad..test EBADNAME
// closed.test ECONNREFUSED
