'use strict';
// Node's side of files.go, with callbacks and with promises.

const fs = require('fs');
const { pipeline } = require('stream');
const { inFlight } = require('../node.js');

const MiB = 1 << 20;

const bothWays = (name, args) => [
  (step) => fs[name](...args(), step),
  (step) => fs.promises[name](...args()).then(step),
];
const many = (name, args) => bothWays(name, args).map((start) => inFlight(start));
const once = (start) => (n, done) => { size = n; inFlight(start)(1, done); };
const one = (name, args) => bothWays(name, args).map(once);

const small = Buffer.alloc(4 << 10);
let size, large;
let count = 0;

module.exports = {
  stat: many('stat', () => ['.']),
  'read-4KiB': many('readFile', () => ['file']),
  'read-100KiB': many('readFile', () => ['file']),
  'read-1MiB': many('readFile', () => ['file']),
  'append-4KiB': many('appendFile', () => [`file${count++ % 48}`, small]),
  'read-dir-of-10': many('readdir', () => ['0/0', { withFileTypes: true }]),
  'read-large': one('readFile', () => ['file']),
  'write-large': one('writeFile', () => [`file${count++}`, large ??= Buffer.alloc(size * MiB, 1)]),
  'copy-large': one('copyFile', () => ['file', `file${count++}`]),
  'stream-read': once((step) => fs.createReadStream('file').on('data', () => {}).on('close', step)),
  'stream-copy': once((step) => pipeline(fs.createReadStream('file'), fs.createWriteStream(`file${count++}`), step)),
  'read-dir': one('readdir', () => ['0/0', { withFileTypes: true }]),
  'remove-all': one('rm', () => [`${count++}`, { recursive: true }]),
};
