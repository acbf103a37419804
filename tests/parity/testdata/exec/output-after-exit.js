const fs = require('fs');
const { spawn } = require('child_process');

const go = `${process.argv[2]}/go`;
const child = spawn('sh', ['-c', '(until test -e "$1"; do sleep 0.01; done; printf late) &', 'sh', go], { stdio: ['ignore', 'pipe', 'ignore'] });
child.on('exit', (code) => {
  console.log('exit', code);
  fs.writeFileSync(go, '');
});
child.on('close', (code) => console.log('close', code));
child.stdout.on('data', (data) => console.log('data', `${data}`));
child.stdout.on('end', () => console.log('end'));
child.stdout.on('close', () => console.log('stdout close'));

// Output:
// exit 0
// data late
// end
// close 0
// stdout close
