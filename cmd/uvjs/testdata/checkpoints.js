// Since Node 11, ticks and microtasks run between timers, and between immediates.
const step = (name) => {
  console.log(name);
  Promise.resolve().then(() => console.log(name, "then"));
  process.nextTick(() => console.log(name, "tick"));
};

setImmediate(step, "immediate 1");
setImmediate(step, "immediate 2");
setImmediate(() => {
  setTimeout(step, 5, "timeout 1");
  setTimeout(step, 5, "timeout 2");
});
