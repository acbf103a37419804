package uvjs_test

import "testing"

func TestCaptureStackTrace(t *testing.T) {
	scriptsPrint(t, map[string]struct{ source, want string }{
		"leaves out the constructor": {`
function Refusal() { this.name = 'Refusal'; this.message = 'no'; Error.captureStackTrace(this, Refusal) }
function ask() { return new Refusal() }
log(ask().stack, Object.keys(ask()))`, "Refusal: no\n    at ask (test.js:3:25)\n    at test.js:4:8 [ 'name', 'message' ]"},
		"replaces an error's stack": {`const e = new Error('a'); e.message = 'b'; Error.captureStackTrace(e); log(e.stack)`, "Error: b\n    at test.js:1:67"},
		"refuses what is no object": {`try { Error.captureStackTrace(1) } catch (e) { log(String(e)) }`, "TypeError: Invalid argument 1"},
	})
}
