const { AsyncLocalStorage } = require('async_hooks');
const fs = require('fs');
const dir = process.argv[2];
const id = new AsyncLocalStorage();
const show = (what) => () => console.log(what, id.getStore());

function write() {
  const w = id.run('maker', () => fs.createWriteStream(`${dir}/file`));
  w.on('drain', show('drain')).on('finish', show('finish')).on('close', show('close'));
  w.once('drain', () => {
    id.run('second', () => w.write(Buffer.alloc(100_000)));
    id.run('ender', () => w.end());
  });
  id.run('first', () => w.write(Buffer.alloc(100_000)));
}

fs.writeFileSync(`${dir}/file`, 'content');
const r = id.run('maker', () => fs.createReadStream(`${dir}/file`));
id.run('listener', () => r.on('data', show('data')).on('end', show('end')).on('close', show('close')).on('close', write));

// Output:
// data maker
// end maker
// close maker
// drain maker
// finish second
// close second
