// Node's loop, driven by node_test.go. A callback prints its id and then blocks,
// carrying out the commands that it reads, until one says "return".
'use strict';

const fs = require('fs');
const { Pipe, constants } = process.binding('pipe_wrap');

const scheduled = new Map();
const buffer = Buffer.alloc(1 << 16);
let lines = [];
let partial = '';

const say = (word) => fs.writeSync(1, word + '\n');

function read() {
  while (lines.length === 0) {
    const size = fs.readSync(0, buffer);
    if (size === 0) process.exit(1);
    lines = (partial + buffer.toString('latin1', 0, size)).split('\n');
    partial = lines.pop();
    lines.reverse();
  }
  return lines.pop().split(' ');
}

const commands = {
  tick: (id, fn) => process.nextTick(fn),
  microtask: (id, fn) => queueMicrotask(fn),
  timeout: (id, fn, ms) => scheduled.set(id, setTimeout(fn, ms)),
  interval: (id, fn, ms) => scheduled.set(id, setInterval(fn, ms)),
  immediate: (id, fn) => scheduled.set(id, setImmediate(fn)),
  stat: (id, fn) => fs.stat('.', fn),
  close: (id, fn) => new Pipe(constants.SOCKET).close(fn),
  unref: (id) => scheduled.get(id).unref(),
  refresh: (id) => scheduled.get(id).refresh(),
  stop(id) {
    const handle = scheduled.get(id);
    say(!handle._destroyed);
    (handle.refresh ? clearTimeout : clearImmediate)(handle);
  },
  sync: () => say('done'),
};

function call(id) {
  say(id);
  for (;;) {
    const [command, subject, ms] = read();
    if (command === 'return') return;
    commands[command](subject, () => call(subject), Number(ms));
  }
}

call(0);
