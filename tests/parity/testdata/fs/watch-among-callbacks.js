const fs = require('fs');
const dir = process.argv[2];

const w = fs.watch(dir, (op, name) => {
  console.log(op, name);
  setImmediate(() => console.log('immediate', name));
  process.nextTick(() => console.log('tick', name));
  if (name === 'b') w.close();
});
setImmediate(() => console.log('immediate'));
fs.writeFileSync(`${dir}/a`, '');
fs.writeFileSync(`${dir}/b`, '');

// Output:
// rename a
// tick a
// rename b
// tick b
// immediate
// immediate a
// immediate b
