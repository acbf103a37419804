const { AsyncLocalStorage } = require('async_hooks');
const net = require('net');

const user = new AsyncLocalStorage();
const show = (event) => console.log(event, user.getStore() ?? 'nobody');

user.run('listener', () => {
  const server = net.createServer((socket) => {
    show('connection');
    server.close();
    user.run('handler', () => socket.on('data', () => {
      show('request');
      socket.end('b');
    }));
  });
  server.listen(0, '127.0.0.1', () => user.run('dialler', () => {
    const client = net.connect(server.address().port, '127.0.0.1');
    user.run('sender', () => {
      client.write('a');
      client.on('data', () => show('reply'));
      client.on('end', () => show('end'));
    });
  }));
});

// Output:
// connection listener
// request nobody
// reply dialler
// end dialler
