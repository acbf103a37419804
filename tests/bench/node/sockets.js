'use strict';
// Node's side of sockets.go.

const dgram = require('dgram');
const net = require('net');
const { inFlight } = require('../node.js');

const PAIRS = 16;

function pump(to, pieces) {
  const piece = Buffer.alloc(64 << 10);
  const more = () => {
    for (let ready = true; ready && pieces > 0; pieces--) ready = to.write(piece);
    if (pieces === 0) to.end();
  };
  to.on('drain', more).resume();
  more();
}

const bulk = (receive) => (n, done) => {
  const server = net.createServer({ noDelay: true }, (s) => { server.close(done); receive(s); });
  server.listen(0, '127.0.0.1', () => pump(net.connect({ port: server.address().port, host: '127.0.0.1', noDelay: true }), n));
};

module.exports = {
  'bulk-events': bulk((s) => s.on('data', () => {})),
  'bulk-echo': bulk((s) => s.pipe(s)),
  'bulk-conn': bulk(async (s) => { for await (const _ of s); }),
  connections(n, done) {
    const server = net.createServer((s) => s.end('hello').resume()).listen(0, '127.0.0.1', () => {
      const { port } = server.address();
      inFlight((step) => net.connect(port, '127.0.0.1').on('data', () => {}).on('close', step), PAIRS)(n, () => server.close(done));
    });
  },
  datagrams(n, done) {
    let open = PAIRS;
    for (let i = 0; i < PAIRS; i++) {
      let left = Math.floor(n / PAIRS);
      const socket = dgram.createSocket('udp4', (p, from) => {
        if (--left === 0) socket.close(() => --open === 0 && done());
        else socket.send(p, from.port, from.address);
      }).bind(0, '127.0.0.1', () => socket.send(Buffer.alloc(64), socket.address().port, '127.0.0.1'));
    }
  },
};
