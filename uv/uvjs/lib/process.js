'use strict';
// The module 'process'. It stands for the script's runtime, never for the host's process.

const EventEmitter = require('events');
const errors = require('internal/errors');
const { stdout, stderr } = require('internal/output');

const process = Object.create(Object.create(EventEmitter.prototype, { [Symbol.toStringTag]: { value: 'process' } }));
EventEmitter.call(process);

let exitCode;
let exiting = false;
let captureUncaught = null;

Object.defineProperties(process, {
  exitCode: { enumerable: true, get: () => exitCode, set: setExitCode },
  _exiting: { enumerable: true, get: () => exiting },
});

function setExitCode(code) {
  if (code === undefined || code === null) {
    exitCode = undefined;
    return;
  }
  const numeric = typeof code === 'string' && code !== '' && !Number.isNaN(Number(code));
  const number = numeric ? Number(code) : code;
  errors.checkNumber(number, 'code');
  if (!Number.isSafeInteger(number)) throw errors.outOfRange('code', 'an integer', number);
  exitCode = number | 0;
}

function emitExit(code) {
  if (code !== undefined) setExitCode(code);
  if (exiting) return;
  exiting = true;
  process.emit('exit', exitCode ?? 0);
}

function exit(code) {
  if (arguments.length > 0) setExitCode(code);
  emitExit();
  binding.end(exitCode ?? 0);
}

function emitWarning(warning, type, code) {
  let detail;
  if (typeof type === 'object' && type !== null && !Array.isArray(type)) ({ type, code, detail } = type);
  if (typeof type === 'function') type = code = undefined;
  if (typeof code === 'function') code = undefined;
  if (type !== undefined) errors.checkString(type, 'type');
  if (code !== undefined) errors.checkString(code, 'code');
  if (typeof warning === 'string') {
    warning = new Error(warning);
    warning.name = type || 'Warning';
    if (code !== undefined) warning.code = code;
    if (typeof detail === 'string') warning.detail = detail;
  } else if (!(warning instanceof Error)) {
    throw errors.invalidType('warning', 'string', warning);
  }
  if (warning.name === 'DeprecationWarning' && process.noDeprecation) return;
  binding.nextTick(() => {
    if (warning.name === 'DeprecationWarning' && process.throwDeprecation) throw warning;
    process.emit('warning', warning);
  });
}

function printWarning(warning) {
  if (!(warning instanceof Error)) return;
  const code = warning.code ? `[${warning.code}] ` : '';
  const detail = typeof warning.detail === 'string' ? `${warning.detail}\n` : '';
  stderr.write(`${code}${warning.name}: ${warning.message}\n${detail}`);
}

function setUncaughtExceptionCaptureCallback(fn) {
  if (fn !== null) errors.checkFunction(fn, 'fn');
  if (fn !== null && captureUncaught !== null) {
    throw errors.coded(Error, 'ERR_UNCAUGHT_EXCEPTION_CAPTURE_ALREADY_SET', 'A capture callback is already set');
  }
  captureUncaught = fn;
}

function splitVariable(variable) {
  const at = variable.indexOf('=', 1);
  return at < 0 ? [variable, ''] : [variable.slice(0, at), variable.slice(at + 1)];
}

module.exports = Object.assign(process, {
  argv: binding.argv,
  env: Object.fromEntries(binding.environ.map(splitVariable)),
  versions: {},
  stdout,
  stderr,
  nextTick: binding.nextTick,
  exit,
  emitWarning,
  setUncaughtExceptionCaptureCallback,
  hasUncaughtExceptionCaptureCallback: () => captureUncaught !== null,
});
process.on('warning', printWarning);

// asError returns what an unhandled rejection is thrown as.
function asError(reason) {
  if (typeof reason === 'object' && reason !== null && Object.hasOwn(reason, 'stack')) return reason;
  const shown = typeof reason === 'string' ? reason : require('internal/inspect').inspect(reason);
  const error = new Error('This error originated either by throwing inside of an async function without a catch block, ' +
    `or by rejecting a promise which was not handled with .catch(). The promise rejected with the reason "${shown}".`);
  return Object.assign(error, { name: 'UnhandledPromiseRejection', code: 'ERR_UNHANDLED_REJECTION' });
}

// tidyStack is for the listeners of 'uncaughtException', which log and parse an error's stack.
function tidyStack(error) {
  try {
    if (error instanceof Error && typeof error.stack === 'string') error.stack = require('internal/inspect').tidyStack(error.stack);
  } catch {
    // It is frozen, or has a getter that throws. The listeners get it as it is.
  }
}

binding.connect(process, {
  warn: (message, name) => process.emitWarning(message, name),
  beforeExit: () => process.emit('beforeExit', exitCode ?? 0),
  exit(code) {
    if (!exiting) emitExit(code);
  },
  exitCode: (otherwise) => exitCode ?? otherwise,
  survivesThrow: () => captureUncaught !== null || process.listenerCount('uncaughtException') > 0,
  uncaught(error, origin) {
    tidyStack(error);
    process.emit('uncaughtExceptionMonitor', error, origin);
    if (captureUncaught === null) return process.emit('uncaughtException', error, origin);
    captureUncaught(error);
    return true;
  },
  unhandledRejection: (reason, promise) => (process.emit('unhandledRejection', reason, promise) ? undefined : asError(reason)),
  rejectionHandled(promise) {
    if (process.emit('rejectionHandled', promise)) return;
    process.emitWarning('Promise rejection was handled asynchronously', 'PromiseRejectionHandledWarning');
  },
});
