const cluster = require('cluster');
const { signals } = require('os').constants;

if (cluster.isWorker) return;

const worker = cluster.fork();
worker.on('online', () => {
  console.log('online');
  worker.process.kill('SIGKILL');
});
worker.on('exit', (code, signal) => console.log('exit', signals[signal], worker.exitedAfterDisconnect));

// Output:
// online
// exit 9 false
