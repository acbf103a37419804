'use strict';
// Usage: node server.js tcp|http|https
// Node's side of main.go.

const canned = Buffer.from('HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\nHello, world\n');
const large = Buffer.alloc(1 << 20);

function answer(request, response) {
  const end = () => response.setHeader('Content-Type', 'text/plain').end(request.url === '/large' ? large : 'Hello, world\n');
  if (request.method === 'POST') request.resume().on('end', end);
  else end();
}

const server = {
  tcp: () => require('net').createServer({ noDelay: true }, (s) => s.on('data', () => s.write(canned)).on('error', () => {})),
  http: () => require('http').createServer(answer),
  https() {
    const pem = require('fs').readFileSync(process.env.BENCH_PEM);
    return require('https').createServer({ cert: pem, key: pem, ciphers: 'TLS_AES_128_GCM_SHA256' }, answer); // Go's choice
  },
}[process.argv[2]]();
server.listen(0, '127.0.0.1', () => console.log(`${server.address().port}`));
