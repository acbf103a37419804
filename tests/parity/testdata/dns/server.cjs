// A name server on loopback, for UDP and TCP. The first label of a name says how it
// behaves, as in dns_test.go.
const dgram = require('node:dgram');
const net = require('node:net');
const { Resolver } = require('node:dns').promises;

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const words = (...numbers) => numbers.flatMap((n) => [n >> 8, n & 255]);
const texts = (...pieces) => bytes(...pieces.map((piece) => bytes([piece.length], piece)));
const name = (host) => texts(...host.split('.'), '');
const record = (owner, type, data) => bytes(name(owner), words(type, 1, 0, 0, data.length), data);

const [A, NS, CNAME, PTR, MX, TXT, AAAA, SRV] = [1, 2, 5, 12, 15, 16, 28, 33];
const zone = {
  [A]: [[192, 0, 2, 2], [192, 0, 2, 1]],
  [AAAA]: [words(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1)],
  [CNAME]: [name('real.test')],
  [MX]: [bytes(words(20), name('b.test')), bytes(words(10), name('a.test'))],
  [NS]: [name('ns.test')],
  [TXT]: [texts('one', 'two'), texts('three')],
  [SRV]: [bytes(words(1, 2, 5060), name('sip.test'))],
  [PTR]: [name('host.test')],
};

function* replies(query, overTCP) {
  const labels = [];
  let end = 12;
  for (; query[end]; end += query[end] + 1) labels.push(query.toString('latin1', end + 1, end + 1 + query[end]));
  const [host, type, id] = [labels.join('.'), query.readUInt16BE(end + 1), query.readUInt16BE(0)];
  const reply = (flags, answers = [], replyID = id) =>
    bytes(words(replyID, 0x8180 | flags, 1, answers.length, 0, 0), query.subarray(12, end + 5), ...answers);
  const recordsOf = (owner) => zone[type].map((data) => record(owner, type, data));
  switch (labels[0]) {
    case 'missing': return yield reply(3);
    case 'empty': return yield reply(0);
    case 'refused': return yield reply(5);
    case 'broken': return yield reply(2);
    case 'silent': return;
    case 'alias': return yield reply(0, [record(host, CNAME, name('real.test')), ...recordsOf('real.test')]);
    case 'large': if (!overTCP) return yield reply(0x200); break;
    case 'old': if (query.readUInt16BE(10)) return yield reply(1); break;
    case 'forged': yield reply(0, [record(host, A, [192, 0, 2, 66])], id ^ 1);
  }
  yield reply(0, recordsOf(host));
}

// Calls main with a resolver that asks only this server, and a way to close that early.
module.exports = function serve(options, main) {
  const udp = dgram.createSocket('udp4', (query, from) => {
    for (const reply of replies(query, false)) udp.send(reply, from.port, from.address);
  });
  const tcp = net.createServer((socket) => socket.on('data', (query) => {
    for (const reply of replies(query.subarray(2), true)) socket.write(bytes(words(reply.length), reply));
  }));
  udp.on('error', () => { // the port is taken for UDP
    udp.close();
    tcp.close(() => serve(options, main));
  });
  tcp.listen(0, '127.0.0.1', () => udp.bind(tcp.address().port, '127.0.0.1', () => {
    const resolver = new Resolver(options);
    resolver.setServers([`127.0.0.1:${tcp.address().port}`]);
    udp.unref();
    tcp.unref();
    main(resolver, () => udp.close());
  }));
};
