// With a URL, posts to it with fetch and prints the reply. With a certificate and its
// key, serves HTTP and HTTPS and prints the ports.
const fs = require('fs');
const { once } = require('events');

async function post(url) {
  for (const body of ['short', 'x'.repeat(1 << 20)]) {
    const response = await fetch(url, { method: 'POST', body });
    console.log(response.status, await response.text() === body);
  }
}

async function serve(cert, key) {
  const echo = (request, response) => request.pipe(response.setHeader('Port', request.socket.remotePort));
  for (const server of [require('http').createServer(echo), require('https').createServer({ cert, key }, echo)]) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    console.log(server.address().port);
  }
}

const args = process.argv.slice(2);
if (args.length === 1) post(args[0]);
else serve(...args.map((name) => fs.readFileSync(name)));
