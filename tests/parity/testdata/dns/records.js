require('./server.cjs')({}, async (resolver) => {
  console.log(...await resolver.resolve4('host.test'));
  console.log(...await resolver.resolve6('host.test'));
  console.log(...await resolver.resolveCname('host.test'));
  console.log(...await resolver.resolveNs('host.test'));
  console.log(...await resolver.resolvePtr('1.2.0.192.in-addr.arpa'));
  for (const mx of await resolver.resolveMx('host.test')) console.log(mx.priority, mx.exchange);
  for (const pieces of await resolver.resolveTxt('host.test')) console.log(pieces.join('|'));
  for (const srv of await resolver.resolveSrv('_sip._tcp.test')) console.log(srv.name, srv.port, srv.priority, srv.weight);
});

// Output:
// 192.0.2.2 192.0.2.1
// 2001:db8::1
// real.test
// ns.test
// host.test
// 20 b.test
// 10 a.test
// one|two
// three
// sip.test 5060 1 2
