'use strict';
// Errors with Node's codes, and the checks of arguments that throw them.

const inspect = (value, options) => require('internal/inspect').inspect(value, options);

function coded(Type, code, message, options) {
  const error = new Type(message, options);
  error.code = code;
  return Object.defineProperty(error, 'toString', { value: withCode, writable: true, configurable: true });
}

function withCode() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

function received(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  const long = typeof value === 'string' && value.length > 28;
  return `type ${typeof value} (${inspect(long ? `${value.slice(0, 25)}...` : value)})`;
}

const subject = (name) => (name.includes('.') ? `property` : `argument`);

// expected is the name of a type, such as 'string', or of a class.
function invalidType(name, expected, value) {
  const kind = /^[A-Z]/.test(expected) ? 'an instance of' : 'of type';
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE',
    `The "${name}" ${subject(name)} must be ${kind} ${expected}. Received ${received(value)}`);
}

function invalidValue(name, value, reason = 'is invalid') {
  return coded(TypeError, 'ERR_INVALID_ARG_VALUE', `The ${subject(name)} '${name}' ${reason}. Received ${inspect(value)}`);
}

function outOfRange(name, range, value) {
  return coded(RangeError, 'ERR_OUT_OF_RANGE',
    `The value of "${name}" is out of range. It must be ${range}. Received ${inspect(value)}`);
}

function missing(...names) {
  const list = names.map((name) => `"${name}"`).join(' and ');
  return coded(TypeError, 'ERR_MISSING_ARGS', `The ${list} argument${names.length > 1 ? 's' : ''} must be specified`);
}

class AbortError extends Error {
  constructor(message = 'The operation was aborted', options = undefined) {
    super(message, options);
    this.code = 'ABORT_ERR';
    this.name = 'AbortError';
  }
}

const checkType = (type) => (value, name) => {
  if (typeof value !== type) throw invalidType(name, type, value);
};

function checkObject(value, name) {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw invalidType(name, 'object', value);
}

// checkSignal lets undefined pass, as a signal is always optional.
function checkSignal(value, name) {
  const isSignal = typeof value === 'object' && value !== null && 'aborted' in value;
  if (value !== undefined && !isSignal) throw invalidType(name, 'AbortSignal', value);
}

module.exports = {
  AbortError, coded, invalidType, invalidValue, missing, outOfRange,
  checkBoolean: checkType('boolean'),
  checkFunction: checkType('function'),
  checkNumber: checkType('number'),
  checkString: checkType('string'),
  checkObject,
  checkSignal,
};
