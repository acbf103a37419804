const net = require('net');
const { watch } = require('../sockets');
const server = net.createServer((peer) => {
  watch('peer', peer).on('data', () => {
    client.resetAndDestroy();
    server.close();
  }).on('error', () => setImmediate(() => console.log('immediate')));
}).on('close', () => console.log('server close'));
let client;
server.listen(0, '127.0.0.1', () => {
  client = net.connect(server.address().port, '127.0.0.1', () => client.write('x'));
});
// Output:
// peer error ECONNRESET
// server close
//  tick after error
//  microtask after error
// immediate
// peer close true
