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
