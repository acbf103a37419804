async function first() {
  console.log("first starts");
  await second();
  console.log("first ends");
}
async function second() {
  console.log("second");
}

console.log("script starts");
setTimeout(() => console.log("timeout"), 0);
first();
new Promise((resolve) => {
  console.log("executor");
  resolve();
}).then(() => console.log("then"));
process.nextTick(() => console.log("tick"));
console.log("script ends");
