'use strict';
// The module 'fs': each function of 'fs/promises' with a callback.

const promises = require('fs/promises');
const { invalidValue } = require('internal/errors');
const { callbackify } = require('util');

for (const [name, value] of Object.entries(promises)) exports[name] = typeof value === 'function' ? callbackify(value) : value;

exports.promises = promises;

// Scripts use this to print without queueing a tick. They have no other descriptors.
exports.writeSync = (fd, data) => {
  if (fd !== 1 && fd !== 2) throw invalidValue('fd', fd, 'must be 1 or 2');
  process[fd === 1 ? 'stdout' : 'stderr'].write(data);
  return Buffer.from(data).length;
};
