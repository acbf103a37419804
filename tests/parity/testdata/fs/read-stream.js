const fs = require('fs');
const dir = process.argv[2];

const logEvents = (name, stream) => {
  stream.on('error', (error) => console.log(name, 'error', error.code));
  for (const event of ['end', 'finish', 'close']) stream.on(event, () => console.log(name, event));
};

fs.writeFileSync(`${dir}/file`, '0123456789');
const r = fs.createReadStream(`${dir}/file`, { start: 2, end: 5 });
logEvents('range', r);
r.on('data', (data) => {
  console.log('data', String(data));
  process.nextTick(() => console.log('tick'));
});
r.on('close', () => logEvents('missing', fs.createReadStream(`${dir}/missing`)));

// Output:
// data 2345
// tick
// range end
// range close
// missing error ENOENT
// missing close
