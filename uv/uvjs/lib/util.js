'use strict';
// The module 'util': printing, and the helpers for callbacks and old-style classes.

const { checkFunction, coded } = require('internal/errors');
const { format, inspect } = require('internal/inspect');

function promisify(original) {
  checkFunction(original, 'original');
  return original[promisify.custom] ?? function (...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error, value) => (error ? reject(error) : resolve(value)));
    });
  };
}
promisify.custom = Symbol.for('nodejs.util.promisify.custom');

function callbackify(original) {
  checkFunction(original, 'original');
  const falsy = (reason) => Object.assign(coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value'), { reason });
  return function (...args) {
    checkFunction(args.at(-1), 'last argument');
    const callback = args.pop().bind(this);
    original.apply(this, args).then(
      (value) => process.nextTick(callback, null, value),
      (reason) => process.nextTick(callback, reason || falsy(reason)));
  };
}

function inherits(child, parent) {
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

module.exports = { callbackify, format, inherits, inspect, promisify };
