package uvjs_test

import "testing"

func TestTimersBehaveAsNodes(t *testing.T) {
	scriptsPrint(t, map[string]struct{ source, want string }{
		"this and arguments": {`
			const t = setTimeout(function (...args) { log(this === t, args.join(), t._destroyed) }, 1, 'a', 'b');
			const i = setImmediate(function (x) { log(this === i, x, i.hasRef()) }, 'c');
			log(t.constructor.name, i.constructor.name, setTimeout.name)`, "Timeout Immediate setTimeout|true c false|true a,b false"},
		"delays are coerced": {`
			for (const delay of ['3', { valueOf: () => 2 }, 1.9, null, undefined, 0]) setTimeout(() => log(String(+delay)), delay)`,
			"1.9|0|NaN|0|2|3"},
		"odd delays bring warnings": {`
			process.removeAllListeners('warning').on('warning', (w) => log(w.name));
			for (const delay of [2 ** 31, -1, NaN, Infinity, -2, NaN]) setTimeout(() => {}, delay)`,
			"TimeoutOverflowWarning|TimeoutNegativeWarning|TimeoutNaNWarning|TimeoutOverflowWarning"},
		"a callback must be a function": {`
			for (const f of [setTimeout, setInterval, setImmediate, queueMicrotask, process.nextTick]) {
				try { f('log(1)') } catch (e) { if (e instanceof TypeError) log(e.code) }
			}`, "ERR_INVALID_ARG_TYPE|ERR_INVALID_ARG_TYPE|ERR_INVALID_ARG_TYPE|ERR_INVALID_ARG_TYPE|ERR_INVALID_ARG_TYPE"},
		"every way to clear": {`
			const start = () => setInterval(log, 1, 'fired');
			clearTimeout(start()); clearInterval(+start()); clearTimeout(` + "`${start()}`" + `); start().close(); start()[Symbol.dispose]();
			clearImmediate(setImmediate(log, 'ran')); setImmediate(log, 'ran')[Symbol.dispose]();
			for (const other of [undefined, null, {}, 99, setImmediate(log, 'kept')]) clearTimeout(other)`, "kept"},
		"refresh puts off and revives": {`
			const t = setTimeout(log, 10, 'fired');
			setTimeout(() => t.refresh(), 5); setTimeout(log, 12, 12); setTimeout(() => { log(t._destroyed); t.refresh() }, 20);
			setTimeout(log, 1, 'cleared').close().refresh()`, "12|fired|true|fired"},
		"refresh in its own callback": {`let n = 0; setTimeout(function () { log(++n); if (n < 3) this.refresh() })`, "1|2|3"},
		"unref lets the loop end": {`
			const t = setInterval(log, 2, 'tick').unref(); log(t.hasRef());
			setTimeout(log, 5, 'last').unref().ref()`, "false|tick|tick|last"},
		"a timer takes properties": {`const t = setTimeout(() => log(t.mine)); t.mine = 1`, "1"},
		"timers/promises": {`
			const timers = require('timers/promises');
			(async () => {
				log(await timers.setTimeout(5, 'slept'), await timers.setImmediate('turned'));
				log(require('util').promisify(setTimeout) === timers.setTimeout, require('timers').setTimeout === setTimeout);
				let n = 0;
				for await (const v of timers.setInterval(1, 'beat')) { log(v); if (++n === 2) break }
				const stop = new AbortController();
				setTimeout(() => stop.abort('why'), 2);
				await timers.setTimeout(1e6, 0, { signal: stop.signal }).catch((e) => log(e.name, e.cause));
				await timers.setInterval(1, 0, { signal: stop.signal }).next().catch((e) => log(e.code));
				await timers.scheduler.wait('1').catch((e) => log(e.code));
				await timers.setTimeout(1, 0, { ref: false });
				log('never');
			})()`, "slept turned|true true|beat|beat|AbortError why|ABORT_ERR|ERR_INVALID_ARG_TYPE"},
	})
}
