package main

const (
	scriptHost      contender = "uvjs"
	scriptEventLoop contender = "uvjs/eventloop"
)

// scriptWorkloads are each the body of a function that performs n operations.
var scriptWorkloads = map[string]string{
	"js-timers":   `let sum = 0; for (let i = 0; i < n; i++) setTimeout(() => { sum += i }, 1 + i % 7)`,
	"js-debounce": `let timer; for (let i = 0; i < n; i++) { clearTimeout(timer); timer = setTimeout(() => {}, 5) }`,
	"js-intervals": `for (let i = 0; i < 100; i++) {
		let left = n / 100;
		const timer = setInterval(() => { if (--left === 0) clearInterval(timer) }, 1);
	}`,
	"js-sleeps":    `for (let i = 0; i < 100; i++) (async () => { for (let j = 0; j < n / 100; j++) await sleep(1) })()`,
	"js-sleep-all": `Promise.all(Array.from({ length: n }, (_, i) => sleep(1 + i % 7)))`,
	"js-awaits":    `(async () => { for (let i = 0; i < n; i++) await i })()`,

	"js-lone-sleeper":    `(async () => { for (let i = 0; i < n; i++) await sleep(1) })()`,
	"js-zero-sleeps":     `(async () => { for (let i = 0; i < n; i++) await sleep(0) })()`,
	"js-immediates":      `let sum = 0; for (let i = 0; i < n; i++) setImmediate(() => { sum += i })`,
	"js-immediate-chain": `(function next() { if (n-- > 0) setImmediate(next) })()`,
	shortScripts:         `setImmediate(() => {})`,
}

// shortScripts has a new loop and runtime for each operation.
const shortScripts = "js-short-scripts"

var scripts = topic{sections: []section{
	table{title: "Scripts on uvjs", ours: scriptHost, rows: scriptRows, meanTarget: 1.3},
	table{title: "Scripts on uvjs/eventloop", ours: scriptEventLoop, rows: scriptRows, meanTarget: 1.3},
	table{title: "Other scripts on uvjs/eventloop", ours: scriptEventLoop, rows: []row{
		{"js-immediates", 2e4, 5, gojaLoop, 0},
		{"js-immediate-chain", 5e4, 1, gojaLoop, 0},
		{"js-zero-sleeps", 200, 1, gojaLoop, 0},
		{shortScripts, 500, 1, gojaLoop, 0},
	}, note: "Between two immediates of a chain libuv polls for I/O, which goja_nodejs never does. A sleep of 0 is one of 1 ms, " +
		"as in Node, where goja_nodejs does not sleep. Each short script has a new loop and runtime."},
}}

var scriptRows = []row{
	{"js-timers", 2e4, 3, gojaLoop, 0.9},
	{"js-debounce", 5e4, 2, gojaLoop, 0.9},
	{"js-intervals", 1e4, 1, gojaLoop, 0.9},
	{"js-sleeps", 1e4, 1, gojaLoop, 0.9},
	{"js-sleep-all", 1e4, 2, gojaLoop, 0.9},
	{"js-lone-sleeper", 100, 1, gojaLoop, 0.9},
	{"js-awaits", 5e4, 2, gojaLoop, 0.9},
}
