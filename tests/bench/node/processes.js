'use strict';
// Node's side of the child processes in processes.go.

const { execFile } = require('child_process');
const { inFlight } = require('../node.js');

const MiB = 1 << 20;
const spawn = inFlight((step) => execFile('true', step), 1);
let heap;
const withHeap = (fill) => (n, done) => { heap ??= fill(); spawn(n, done); };

module.exports = {
  spawn,
  'spawn-1GiB-heap': [
    withHeap(() => Buffer.alloc(1024 * MiB, 1)),
    withHeap(() => Array.from({ length: 1024 }, () => new Array(MiB / 8).fill(0.5))),
  ],
  'spawn-capture': (n, done) => inFlight((step) =>
    execFile('head', ['-c', n * MiB, '/dev/zero'], { encoding: 'buffer', maxBuffer: n * MiB }, step))(1, done),
};
