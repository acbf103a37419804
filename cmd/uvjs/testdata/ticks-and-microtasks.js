// Each queue is drained before the other gets a turn.
Promise.resolve().then(() => {
  console.log("then 1");
  process.nextTick(() => {
    console.log("tick from then");
    queueMicrotask(() => console.log("microtask from that tick"));
  });
  Promise.resolve().then(() => console.log("then from then"));
});
queueMicrotask(() => console.log("microtask"));
process.nextTick(() => {
  console.log("tick 1");
  Promise.resolve().then(() => console.log("then from tick"));
  process.nextTick(console.log, "tick from tick", "with arguments");
});
process.nextTick(() => console.log("tick 2"));
