// What the programs in net/ share. net_test.go has the same.
const net = require('net');

// Logs a socket's events, and a tick and a microtask from within each.
exports.watch = (name, socket) => {
  const marked = (event) => (value) => {
    console.log(name, event, ...(value?.code ? [value.code] : []));
    process.nextTick(() => console.log(' tick after', event));
    queueMicrotask(() => console.log(' microtask after', event));
  };
  for (const event of ['end', 'finish', 'drain', 'error', 'timeout']) socket.on(event, marked(event));
  socket.on('close', (failed) => console.log(name, 'close', failed));
  return socket;
};

exports.inTwoTurns = (fn) => setImmediate(() => setImmediate(fn));

// Calls back with both ends of a connection, in a check phase.
exports.pair = (fn) => {
  const server = net.createServer((peer) => {
    server.close();
    exports.inTwoTurns(() => fn(client, peer));
  });
  let client;
  server.listen(`${process.argv[2]}/socket`, () => { client = net.connect(server.address()); });
};
