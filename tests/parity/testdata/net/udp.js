const dgram = require('dgram');
const server = dgram.createSocket('udp4').on('close', () => console.log('server close'));
const client = dgram.createSocket('udp4').on('close', () => console.log('client close'));
server.on('message', (p, from) => {
  console.log('server message', `${p}`);
  process.nextTick(() => console.log('tick'));
  if (`${p}` === 'two') server.send('reply', from.port, from.address);
});
client.on('message', (p) => {
  console.log('client message', `${p}`);
  server.close();
  setImmediate(() => client.send('anyone?'));
}).on('error', (e) => {
  console.log('client error', e.code);
  client.close();
  queueMicrotask(() => console.log('microtask'));
});
server.bind(0, '127.0.0.1', () => client.connect(server.address().port, '127.0.0.1', () => {
  client.send('one');
  client.send('two');
}));
// Output:
// server message one
// tick
// server message two
// tick
// client message reply
// server close
// client error ECONNREFUSED
// client close
// microtask
