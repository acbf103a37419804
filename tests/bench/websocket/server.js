'use strict';
// Usage: node server.js echo|burst
// Node's side of main.go.

const { WebSocketServer } = require('ws');

const BURST_MESSAGES = 10;

function broadcast(data, binary) {
  for (let i = 0; i < BURST_MESSAGES; i++) {
    for (const client of server.clients) client.send(data, { binary });
  }
}

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () => console.log(`ws://127.0.0.1:${server.address().port}`));
server.on('connection', (socket) => {
  socket.on('error', () => {});
  socket.on('message', process.argv[2] === 'burst' ? broadcast : (data, binary) => socket.send(data, { binary }));
});
