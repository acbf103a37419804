'use strict';
// The module 'console', with the methods that goja_nodejs has. Those are native, and when
// one is a promise's handler goja runs later jobs inside it, ahead of their turn.

const { format } = require('internal/inspect');
const { stdout, stderr } = require('internal/output');

const printTo = (stream) => (...args) => {
  stream.write(`${format(...args)}\n`);
};

module.exports = { log: printTo(stdout), info: printTo(stdout), debug: printTo(stdout), warn: printTo(stderr), error: printTo(stderr) };
