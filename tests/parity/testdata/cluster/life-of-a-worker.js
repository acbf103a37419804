const cluster = require('cluster');
const net = require('net');

if (cluster.isWorker) {
  net.createServer((socket) => {
    process.send('connection');
    socket.resume();
  }).listen(0, '127.0.0.1');
  return;
}

const worker = cluster.fork();
let client;
cluster.on('fork', () => console.log('fork', worker.id));
worker.on('online', () => console.log('online'));
worker.on('listening', ({ port }) => {
  console.log('listening');
  client = net.connect(port, '127.0.0.1');
});
worker.on('message', (message) => {
  console.log('message', message);
  worker.disconnect();
  setTimeout(() => {
    console.log('client leaves');
    client.destroy();
  }, 20);
});
worker.on('disconnect', () => console.log('disconnect'));
worker.on('exit', (code) => console.log('exit', code, worker.exitedAfterDisconnect));
cluster.on('exit', () => console.log('exit on the cluster'));
console.log('main');

// Output:
// main
// fork 1
// online
// listening
// message connection
// client leaves
// disconnect
// exit 0 true
// exit on the cluster
