'use strict';
// Usage: loopcheck check --against 'uvjs cmd/uvjs/oracle.js' --cases node
// Runs tests/oracle.js, with stand-ins for the parts of Node that it uses and uvjs lacks.

const fs = require('fs');

const UNSUPPORTED = 77; // the exit status that loopcheck takes for it

function unsupported(reason) {
  fs.writeSync(2, `oracle: ${reason}\n`);
  process.removeAllListeners('exit');
  process.exit(UNSUPPORTED);
}

// The oracle reads only its scenario, which is JSON.
fs.readFileSync = (path) => JSON.stringify(require(path));

const epoch = Date.now();
process.hrtime = ([, start] = [0, 0]) => [0, (Date.now() - epoch) * 1e6 - start];
globalThis.SharedArrayBuffer = ArrayBuffer;
globalThis.Atomics = {
  wait(cell, index, value, ms) {
    const end = Date.now() + ms;
    while (Date.now() <= end); // a millisecond more, as Date counts whole ones
  },
};

// Closes need a bare handle, posts need worker_threads, and slow jobs need child_process.
process.binding = () => ({ constants: {}, Pipe: function () { unsupported('uvjs has no handle to close'); } });
process.on('uncaughtExceptionMonitor', (error) => {
  if (error?.code === 'MODULE_NOT_FOUND') unsupported(error.message);
});

require('../../tests/oracle.js');
