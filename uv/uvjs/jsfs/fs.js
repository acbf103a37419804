'use strict';
// The module 'fs': each function of 'fs/promises' with a callback.

const promises = require('fs/promises');
const { checkFunction, invalidValue } = require('internal/errors');

// A call with no result gives its callback one argument, which matters to a caller that passes them on.
const withCallback = (fn) => (...args) => {
  const callback = args.pop();
  checkFunction(callback, 'cb');
  fn(...args).then(
    (value) => process.nextTick(callback, null, ...(value === undefined ? [] : [value])),
    (error) => process.nextTick(callback, error));
};

for (const [name, value] of Object.entries(promises)) exports[name] = typeof value === 'function' ? withCallback(value) : value;

exports.promises = promises;

// Scripts use this to print without queueing a tick. They have no other descriptors.
exports.writeSync = (fd, data) => {
  if (fd !== 1 && fd !== 2) throw invalidValue('fd', fd, 'must be 1 or 2');
  process[fd === 1 ? 'stdout' : 'stderr'].write(data);
  return Buffer.from(data).length;
};
