const net = require('net');
const { once } = require('events');
(async () => {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(net.createServer().listen(port, '127.0.0.1'), 'listening').catch((e) => console.log(e.code));
  server.close(() => console.log('server close'));
  console.log('closing');
  for (const to of [{ port, host: '127.0.0.1' }, { path: `${process.argv[2]}/missing` }]) {
    await once(net.connect(to), 'connect').catch((e) => console.log(e.code));
  }
})();
// Output:
// EADDRINUSE
// closing
// server close
// ECONNREFUSED
// ENOENT
