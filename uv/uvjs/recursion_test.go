package uvjs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecursionInsideABuiltInIsARangeError(t *testing.T) {
	for _, source := range []string{
		`const a = []; a.push(a, a); a.flat(Infinity)`,
		`const a = []; a.join = a.toString; String(a)`,
		`const e = new Error(); e.name = e; String(e)`,
		`const o = { toString: Object.prototype.toLocaleString }; String(o)`,
		`const r = /a/; Object.defineProperty(r, 'source', { value: r }); String(r)`,
		`let list; for (let i = 0; i < 1e5; i++) list = { sibling: [{}], next: list }; JSON.stringify(list)`,
		`JSON.stringify(1, () => [1])`,
		`const o = {}; o.toJSON = JSON.stringify.bind(null, o); JSON.stringify(o)`,
		`JSON.parse('[{"]\\"":'.repeat(5001))`,
	} {
		printed, err := outcomeOf(t, `try { `+source+` } catch (e) { log(String(e)) }`)
		assert.NoError(t, err, source)
		assert.Equal(t, "RangeError: Maximum call stack size exceeded", printed, source)
	}
}

func TestTheGuardedBuiltInsStillWork(t *testing.T) {
	printed, err := outcomeOf(t, `
		log(String([1, [2, [, 3]]].flat(Infinity)), String(/a/g), String(new TypeError('t')), ({}).toLocaleString());
		log(JSON.parse('['.repeat(1e4) + ']'.repeat(1e4)).length, JSON.parse(JSON.stringify('['.repeat(2e4))).length);
		log(JSON.parse(1, (_, v) => v + 1), JSON.parse({ toString: () => 'true' }), JSON.parse.length, JSON.parse.name)`)
	assert.NoError(t, err)
	assert.Equal(t, "1,2,3 /a/g TypeError: t [object Object]|1 20000|2 true 2 parse", printed)
}

func TestGuardedStringifyStillWorks(t *testing.T) {
	scriptsPrint(t, map[string]struct{ source, want string }{
		"a wide value":     {`log(JSON.stringify(Array.from({ length: 2e4 }, () => [{}]), null).length)`, "100001"},
		"a getter":         {`let n = 0; log(JSON.stringify({ get a() { return [++n] } }), n)`, `{"a":[1]} 1`},
		"a replacer":       {`log(JSON.stringify({ a: 1, b: 2 }, function (k, v) { return k === 'a' ? this.b : v }))`, `{"a":2,"b":2}`},
		"a list of keys":   {`log(JSON.stringify({ a: 1, b: 2 }, ['b']), JSON.stringify([1], 0, 1))`, "{\"b\":2} [\n 1\n]"},
		"a thrown value":   {`try { JSON.stringify(1, () => { throw 7 }) } catch (e) { log(e) }`, "7"},
		"a cycle":          {`const a = []; a.push(a); try { JSON.stringify(a) } catch (e) { log(e.name) }`, "TypeError"},
		"nothing to print": {`log(JSON.stringify(), JSON.stringify.length)`, "undefined 3"},
	})
}
