'use strict';
// Usage: node peer.js own-client|ws-client URL
//        node peer.js ws-server ws|wss CERTIFICATE KEY
// Node's side of the conversation in ours_test.go. It fails unless it gets to the end.

const assert = require('assert');
const { randomBytes } = require('crypto');
const { on, once } = require('events');
const fs = require('fs');

const SIZES = [0, 1, 125, 126, 65535, 65536, 1 << 20];
const FAREWELL = 'adieu, café';

// With ws, each message goes in two fragments with a ping between, cut inside a character.
function sendInFragments(socket, data, binary) {
  const bytes = Buffer.from(data);
  socket.send(bytes.subarray(0, 1), { binary, fin: false });
  socket.ping('between');
  socket.send(bytes.subarray(1), { binary });
}

async function converse(Client, url, code) {
  const socket = new Client(url, ['other', 'echo']);
  socket.binaryType = 'arraybuffer';
  const events = new EventTarget();
  socket.onmessage = ({ data }) => events.dispatchEvent(new MessageEvent('message', { data }));
  socket.onerror = ({ error }) => assert.fail(error);
  const closed = new Promise((resolve) => { socket.onclose = resolve; });
  const messages = on(events, 'message');
  const next = async () => (await messages.next()).value[0].data;
  const send = (data) => (socket.ping ? sendInFragments(socket, data, typeof data !== 'string') : socket.send(data));
  let pongs = 0;
  socket.on?.('pong', (data) => { pongs += data.toString() === 'between'; });

  assert.strictEqual(await next(), 'hello');
  assert.deepStrictEqual([socket.protocol, socket.extensions], ['echo', '']);
  for (const size of SIZES) {
    const text = '€'.repeat(size / 3) + 'x'.repeat(size % 3);
    const binary = randomBytes(size);
    send(text);
    send(binary);
    assert(text === await next(), `text of ${size} bytes`);
    assert(binary.equals(Buffer.from(await next())), `${size} bytes`);
  }
  assert.strictEqual(pongs, socket.ping ? 2 * SIZES.length : 0);
  if (code === 4000) socket.close(code, FAREWELL);
  else socket.send('leave');
  const event = await closed;
  assert.deepStrictEqual([event.wasClean, event.code, event.reason], [true, code, code === 4000 ? '' : FAREWELL]);
}

async function client(Client, url) {
  await converse(Client, url, 4000);
  await converse(Client, url, 4001);
}

async function server(scheme, certificate, key) {
  const { WebSocketServer } = require('ws');
  const web = require(scheme === 'wss' ? 'https' : 'http').createServer({ cert: fs.readFileSync(certificate), key: fs.readFileSync(key) });
  const sockets = new WebSocketServer({ server: web, perMessageDeflate: true, handleProtocols: (offered) => offered.has('echo') && 'echo' });
  const closes = [];
  const both = new Promise((resolve) => sockets.on('connection', (socket) => {
    let unanswered = 0;
    socket.send('hello');
    socket.on('pong', () => unanswered--);
    socket.on('message', (data, binary) => {
      if (data.toString() === 'leave') return socket.close(4001, FAREWELL);
      unanswered++;
      sendInFragments(socket, data, binary);
    });
    socket.on('close', (code, reason) => closes.push([code, reason.toString(), unanswered]) === 2 && resolve());
  }));
  await once(web.listen(0, '127.0.0.1'), 'listening');
  console.log(`${scheme}://127.0.0.1:${web.address().port}`);
  await both;
  assert.deepStrictEqual(closes.sort(), [[4000, FAREWELL, 0], [4001, '', 0]]);
  web.close();
}

const [role, ...args] = process.argv.slice(2);
process.exitCode = 1;
({
  'own-client': () => client(WebSocket, ...args),
  'ws-client': () => client(require('ws'), ...args),
  'ws-server': () => server(...args),
})[role]().then(() => { process.exitCode = 0; });
