const { AsyncLocalStorage } = require('async_hooks');
const net = require('net');
const id = new AsyncLocalStorage();
const show = (what) => console.log(what, id.getStore() ?? 'none');
const server = id.run('server', () => net.createServer((socket) => {
  socket.end('hello');
  server.close();
}).listen(0, '127.0.0.1', () => id.run('client', () => {
  const socket = net.connect(server.address().port, '127.0.0.1', () => {
    show('connect');
    id.run('listener', () => {
      socket.on('data', () => show('data'));
      socket.on('close', () => show('close'));
    });
  });
})));
// Output:
// connect client
// data client
// close client
