'use strict';
// Node's twin of main.go.

const cluster = require('cluster');
const net = require('net');
const readline = require('readline');

const workload = process.argv[2];
const messages = workload.startsWith('cluster-message');
const text = 'a'.repeat(workload.endsWith('64KiB') ? 64 << 10 : 20);
const wrap = workload.includes('string') ? () => text : (number) => ({ Number: number, Text: text });
const WINDOW = 16;

if (cluster.isWorker) {
  if (messages) process.on('message', (message) => process.send(message));
  else net.createServer((socket) => socket.on('error', () => {}).resume().write('hello')).listen(0, '127.0.0.1');
  return;
}

if (workload === 'cluster-shared') cluster.schedulingPolicy = cluster.SCHED_NONE;
const workers = [cluster.fork(), cluster.fork()];
let starting = workers.length;
cluster.on(messages ? 'online' : 'listening', (worker, address) => {
  if (--starting === 0) console.log(`${workers[0].process.pid} ${workers[1].process.pid} ${address?.port ?? 0}`);
});

let unsent, unanswered;
const send = (worker) => { if (unsent > 0) worker.send(wrap(unsent--)); };
cluster.on('message', (worker) => {
  send(worker);
  if (--unanswered === 0) console.log('done');
});
readline.createInterface({ input: process.stdin }).on('line', (line) => {
  unsent = unanswered = Number(line);
  for (let i = 0; i < WINDOW; i++) workers.forEach(send);
});
