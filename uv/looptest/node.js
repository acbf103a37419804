'use strict';
// Runs one scenario after another. Each line of the input is a program, as a JSON
// string, and each line of the output is its trace and its exit code.
//
// Timers, queues, promises and I/O are Node's own. Only the start and end of the
// process are imitated. Each scenario has a stand-in for `process`, and starts in
// beforeExit, where the loop is about to be entered, as it is after a script.

const fs = require('fs');
const EventEmitter = require('events');
const { AsyncLocalStorage } = require('async_hooks');

const pipes = process.binding('pipe_wrap');
const checkpoint = process._tickCallback;
const alive = () => process.getActiveResourcesInfo().length > 0;

class Scenario extends EventEmitter {
  trace = '';
  exitCode = undefined;
  exiting = false;
  ended = false; // callbacks that are left still run, but print nothing
  cleanups = [];

  run(source) {
    const tracked = (create, cleanup) => function (...args) {
      const made = create(...args);
      scenario.cleanups.push(() => cleanup(made));
      return made;
    };
    const scenario = this.setMaxListeners(0);
    const modules = {
      fs: { stat: fs.stat, writeSync: (_, text) => { if (!this.ended) this.trace += text; } },
      async_hooks: { AsyncLocalStorage: tracked(() => new AsyncLocalStorage(), (storage) => storage.disable()) },
    };
    const globals = {
      process: this,
      require: (name) => modules[name] ?? require(name),
      setTimeout: tracked(setTimeout, clearTimeout),
      setInterval: tracked(setInterval, clearInterval),
      setImmediate: tracked(setImmediate, clearImmediate),
      MessageChannel: tracked(() => new MessageChannel(), ({ port1 }) => port1.close()),
    };
    this.attempt(() => new Function(...Object.keys(globals), source)(...Object.values(globals)));
  }

  binding() { return pipes; }

  nextTick(fn) { if (!this.exiting) process.nextTick(fn); }

  exit(code) {
    if (this.ended) return;
    this.exitCode = code ?? this.exitCode;
    if (!this.exiting) this.emitExit();
    this.end();
  }

  emitExit() {
    this.exiting = true;
    return this.attempt(() => this.emit('exit'));
  }

  end() {
    this.finalCode ??= this.exitCode ?? 0;
    this.ended = true;
  }

  attempt(fn) {
    try {
      fn();
      return true;
    } catch (reason) {
      this.report('uncaughtException', reason);
      setImmediate(() => {}); // as Node does
      return false;
    }
  }

  report(event, ...args) {
    if (this.ended || this.emit(event, ...args) || event === 'rejectionHandled') return;
    this.exit(this.exiting ? this.exitCode ?? 1 : 1);
  }
}

const chunk = Buffer.alloc(1 << 16);

function readLine() {
  const parts = [];
  while (parts.at(-1)?.at(-1) !== 10) {
    const size = fs.readSync(0, chunk);
    if (size === 0) process.exit();
    parts.push(Buffer.from(chunk.subarray(0, size)));
  }
  return Buffer.concat(parts).toString();
}

let current;

for (const event of ['uncaughtException', 'unhandledRejection', 'rejectionHandled']) {
  process.on(event, (...args) => current?.report(event, ...args));
}

process.on('beforeExit', () => {
  if (!current) {
    current = new Scenario();
    current.run(JSON.parse(readLine()));
    checkpoint();
    if (alive()) return;
  }
  if (!current.ended && current.attempt(() => current.emit('beforeExit'))) checkpoint();
  if (alive()) return;
  if (!current.ended && current.emitExit()) checkpoint();
  current.end();
  fs.writeFileSync(1, JSON.stringify({ trace: current.trace, code: current.finalCode }) + '\n');

  // Cleared timers can leave their lists behind, until those are due.
  const { cleanups } = current;
  const clean = () => cleanups.splice(0).forEach((cleanup) => cleanup());
  current = undefined;
  clean();
  setTimeout(clean, 4);
});
