const { spawn } = require('child_process');
const { signals } = require('os').constants;

const child = spawn('sleep', ['100'], { stdio: ['pipe', 'ignore', 'ignore'] });
child.on('spawn', () => console.log('kill', child.kill('SIGTERM')));
child.on('exit', (code, signal) => console.log('exit', signals[signal], 'kill', child.kill()));
child.on('close', (code, signal) => console.log('close', signals[signal]));
child.stdin.on('close', () => console.log('stdin close'));

// Output:
// kill true
// exit 15 kill false
// close 15
// stdin close
