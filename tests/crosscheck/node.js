// Node's loop, driven by node_unix_test.go. A callback prints its id and then blocks,
// carrying out the commands that it reads, until one says "return".
'use strict';

const fs = require('fs');
const net = require('net');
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

// Other goroutines write to descriptor 3: "p" for a post, and "r" to release a
// hold. Each becomes a message on a port, which is how Node's threads post.
let port;
let holds = 0;

function hold() {
  port ??= openPort();
  holds++;
  port.ref();
}

function openPort() {
  const { port1, port2 } = new MessageChannel();
  const pipe = new net.Socket({ fd: 3, writable: false }).setEncoding('latin1').unref();
  pipe.on('data', (letters) => [...letters].forEach((letter) => port1.postMessage(letter)));
  return port2.on('message', (letter) => {
    if (letter === 'p') return call(1);
    holds--;
    if (holds === 0) port2.unref();
  });
}

const commands = {
  hold,
  read: (id, fn, fd) => fs.read(fd, Buffer.alloc(1), fn),
  then: (id, fn) => Promise.resolve().then(fn),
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
    const [command, subject, number] = read();
    if (command === 'return') return;
    commands[command](subject, () => call(subject), Number(number));
  }
}

call(0);
