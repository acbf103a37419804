'use strict';
// Node's twin of main.go.

const cluster = require('cluster');
const net = require('net');
const readline = require('readline');

const [workload, serialization] = process.argv.slice(2);
const WINDOW = 16;
const envelope = (Content) => ({ Number: 12345, Content });
const thousand = (item) => Array.from({ length: 1000 }, (_, i) => item(i));
const message = {
  'cluster-message': envelope('a'.repeat(20)),
  'cluster-message-64KiB': envelope('a'.repeat(64 << 10)),
  'cluster-message-prose': envelope('She said "héllo" to <b>all</b> who came by that day.\n'.repeat(1200)),
  'cluster-message-bytes-64KiB': envelope(Buffer.alloc(64 << 10)),
  'cluster-message-numbers': envelope(thousand((i) => i / 7)),
  'cluster-message-string-64KiB': 'a'.repeat(64 << 10),
  'cluster-message-records': envelope(thousand((ID) => ({ ID, Name: `record ${ID}`, Active: ID % 2 === 0, Tags: ['one', 'two'] }))),
}[workload];

// JSON would make a Buffer an array of numbers, so it goes in base64, as ours does.
const base64 = serialization === 'json' && Buffer.isBuffer(message?.Content);
const pack = (m) => (base64 ? envelope(m.Content.toString('base64')) : m);
const unpack = (m) => (base64 ? envelope(Buffer.from(m.Content, 'base64')) : m);

if (cluster.isWorker) {
  if (message) process.on('message', (m) => process.send(pack(unpack(m))));
  else net.createServer((socket) => socket.on('error', () => {}).resume().write('hello')).listen(0, '127.0.0.1');
  return;
}

if (workload === 'cluster-shared') cluster.schedulingPolicy = cluster.SCHED_NONE;
cluster.setupPrimary({ serialization });
const workers = [cluster.fork(), cluster.fork()];
let starting = workers.length;
cluster.on(message ? 'online' : 'listening', (worker, address) => {
  if (--starting === 0) console.log(`${workers[0].process.pid} ${workers[1].process.pid} ${address?.port ?? 0}`);
});

let unsent, unanswered;
const send = (worker) => { if (unsent-- > 0) worker.send(pack(message)); };
cluster.on('message', (worker, m) => {
  unpack(m);
  send(worker);
  if (--unanswered === 0) console.log('done');
});
readline.createInterface({ input: process.stdin }).on('line', (line) => {
  unsent = unanswered = Number(line);
  for (let i = 0; i < WINDOW; i++) workers.forEach(send);
});
