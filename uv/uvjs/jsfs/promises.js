'use strict';
// The module 'fs/promises', over the calls of bindings.go.

const native = require('internal/fs');
const { AbortError, checkObject, checkSignal, coded, invalidType, invalidValue } = require('internal/errors');
const { addAbortListener } = require('events');

const constants = Object.freeze({
  F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, S_IFMT: 0o170000, S_IFDIR: 0o040000, S_IFREG: 0o100000, S_IFLNK: 0o120000,
});

function pathOf(path) {
  if (path instanceof Buffer) path = path.toString();
  if (path instanceof URL && path.protocol === 'file:') path = decodeURIComponent(path.pathname).replace(/^\/(?=[A-Za-z]:)/, '');
  if (typeof path !== 'string') throw invalidType('path', 'string', path);
  if (path.includes('\0')) throw invalidValue('path', path, 'must be a string without null bytes');
  return path;
}

// optionsOf refuses the options of Node's that would change the result, and that this module lacks.
function optionsOf(options, ...unsupported) {
  options = typeof options === 'string' ? { encoding: options } : options ?? {};
  checkObject(options, 'options');
  for (const name of unsupported) {
    if (options[name]) throw invalidValue(`options.${name}`, options[name], 'is not supported');
  }
  return options;
}

function encodingOf({ encoding }) {
  const name = encoding ? `${encoding}`.toLowerCase() : undefined;
  if (name && !['utf8', 'utf-8', 'hex', 'base64'].includes(name)) throw invalidValue('encoding', encoding, 'must be utf8, hex or base64');
  return name;
}

function modeOf(mode) {
  const number = typeof mode === 'string' && /^[0-7]+$/.test(mode) ? parseInt(mode, 8) : mode;
  if (!Number.isInteger(number) || number < 0) throw invalidValue('mode', mode, 'must be a whole number or an octal string');
  return number & 0o777;
}

// errorOf names the system call that failed, as Node does. A read or a write begins with an open.
function errorOf({ errno, code, text, step }, name, paths) {
  const syscall = ['read', 'write'].includes(name) && step !== name ? 'open' : name;
  const [path, dest] = paths;
  const error = new Error(`${code}: ${text}, ${syscall} '${paths.join("' -> '")}'`);
  return Object.assign(error, { errno, code, syscall, path }, dest && { dest });
}

// call awaits a native call. An abort counts even if it came too late to stop that.
async function call(name, paths, args = [], signal = undefined) {
  checkSignal(signal, 'options.signal');
  const aborted = () => new AbortError(undefined, { cause: signal.reason });
  if (signal?.aborted) throw aborted();
  paths = paths.map(pathOf);
  const { outcome, cancel } = native[name](...paths, ...args);
  const listening = signal && addAbortListener(signal, cancel);
  const { value, failure } = await outcome;
  listening?.[Symbol.dispose]();
  if (signal?.aborted) throw aborted();
  if (failure) throw errorOf(failure, name, paths);
  return value;
}

async function write(path, data, options, defaultFlag) {
  options = optionsOf(options, 'flush');
  const { flag = defaultFlag, mode = 0o666 } = options;
  if (!['w', 'wx', 'a', 'ax'].includes(flag)) throw invalidValue('flag', flag, 'must be w, wx, a or ax');
  if (typeof data === 'string') data = Buffer.from(data, encodingOf(options));
  if (!ArrayBuffer.isView(data)) throw invalidType('data', 'string or an instance of Buffer, TypedArray, or DataView', data);
  const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  await call('write', [path], [bytes, flag, modeOf(mode)], options.signal);
}

class Entry {
  #type;

  constructor(mode) { this.#type = mode & constants.S_IFMT; }

  isFile() { return this.#type === constants.S_IFREG; }
  isDirectory() { return this.#type === constants.S_IFDIR; }
  isSymbolicLink() { return this.#type === constants.S_IFLNK; }
}

class Dirent extends Entry {
  constructor({ name, mode }, parentPath) {
    super(mode);
    Object.assign(this, { name, parentPath });
  }
}

class Stats extends Entry {
  constructor({ mode, size, mtimeMs }) {
    super(mode);
    Object.assign(this, { mode, size, mtimeMs, mtime: new Date(Math.round(mtimeMs)) });
  }
}

const calls = {
  async readFile(path, options) {
    options = optionsOf(options);
    const encoding = encodingOf(options);
    if ((options.flag ?? 'r') !== 'r') throw invalidValue('flag', options.flag, 'must be r');
    const content = Buffer.from(await call('read', [path], [], options.signal));
    return encoding ? content.toString(encoding) : content;
  },

  writeFile: (path, data, options) => write(path, data, options, 'w'),
  appendFile: (path, data, options) => write(path, data, options, 'a'),

  async stat(path, options) {
    optionsOf(options, 'bigint');
    return new Stats(await call('stat', [path]));
  },

  async lstat(path, options) {
    optionsOf(options, 'bigint');
    return new Stats(await call('lstat', [path]));
  },

  async access(path, mode) { await call('access', [path], [modeOf(mode ?? 0) & 7]); },

  async readdir(path, options) {
    const { encoding, withFileTypes } = optionsOf(options, 'recursive');
    if (encoding && !/^utf-?8$/i.test(encoding)) throw invalidValue('encoding', encoding, 'must be utf8');
    const entries = await call('scandir', [path]);
    return Array.from(entries, (entry) => (withFileTypes ? new Dirent(entry, pathOf(path)) : entry.name));
  },

  async mkdir(path, options) {
    const { recursive, mode = 0o777 } = typeof options === 'object' ? options ?? {} : { mode: options };
    await call('mkdir', [path], [modeOf(mode), Boolean(recursive)]);
  },

  async rename(from, to) { await call('rename', [from, to]); },

  async copyFile(from, to, mode) {
    if (mode) throw invalidValue('mode', mode, 'is not supported');
    await call('copyfile', [from, to]);
  },

  async unlink(path) { await call('unlink', [path]); },

  async rmdir(path, options) {
    optionsOf(options, 'recursive');
    await call('rmdir', [path]);
  },

  async rm(path, options) {
    const { force, recursive } = optionsOf(options);
    try {
      const isFolder = (await calls.lstat(path)).isDirectory();
      if (isFolder && !recursive) throw coded(Error, 'ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${path}`);
      await call('rm', [path]);
    } catch (error) {
      if (!force || error.code !== 'ENOENT') throw error;
    }
  },
};

module.exports = { ...calls, constants };
