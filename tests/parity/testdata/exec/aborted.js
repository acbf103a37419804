const { spawn } = require('child_process');
const { signals } = require('os').constants;

const controller = new AbortController();
const child = spawn('sleep', ['100'], { stdio: 'ignore', signal: controller.signal });
child.on('spawn', () => controller.abort('gave up'));
child.on('error', (error) => console.log('error', error.cause));
child.on('exit', (code, signal) => console.log('exit', signals[signal]));
child.on('close', () => console.log('close'));

// Output:
// error gave up
// exit 15
// close
