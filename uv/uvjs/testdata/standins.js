// Stand-ins for the parts of Node that a scenario's JavaScript uses and uvjs lacks.

globalThis.performance = { now: binding.now };
globalThis.SharedArrayBuffer = ArrayBuffer;
globalThis.Atomics = { wait: (cell, index, value, ms) => binding.sleep(ms) };

process.binding = () => ({
  constants: {},
  Pipe: class { close(fn) { binding.close(fn); } },
});

exports.spawn = (name, [seconds]) => ({ once(event, fn) { binding.wait(seconds * 1000, fn); } });

globalThis.MessageChannel = class {
  constructor() {
    let listener;
    this.port1 = { postMessage: () => binding.post(listener) };
    this.port2 = {
      on(event, fn) {
        listener = fn;
        return this;
      },
      ref() {},
      unref() {},
    };
  }
};
