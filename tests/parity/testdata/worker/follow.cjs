// Logs each event of a worker. Node passes messages, the other events and the exit by
// separate ways, so each program waits for one before it causes the next.
module.exports = (worker) => worker
  .on('online', () => console.log('online'))
  .on('message', (message) => console.log('message', message))
  .on('error', (error) => console.log('error', error.message))
  .on('exit', (code) => console.log('exit', code));
