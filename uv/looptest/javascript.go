package looptest

import (
	"errors"
	"fmt"
	"strings"
)

// JavaScript returns a CommonJS program that prints the scenario's trace. A
// scenario at libuv's level has none, nor has a check: they give
// [errors.ErrUnsupported].
func (s *Scenario) JavaScript() (string, error) {
	if s.IsCheck() {
		return "", errNeedsRunner
	}
	if s.libuv {
		return "", fmt.Errorf("%v: JavaScript has no libuv calls: %w", s.Place, errors.ErrUnsupported)
	}
	p := &script{variables: map[reference]string{}, used: map[reference]bool{}, clears: map[string]string{}}
	p.indent = "  "
	for _, o := range flatten(s.main) {
		p.noteNeeds(o)
	}
	p.needs[reportHelper] = p.needs[reportHelper] && !s.fatal
	p.list(s.main, undefined)

	var prelude strings.Builder
	prelude.WriteString(logHelper)
	for helper, source := range helpers {
		if p.needs[helper] {
			prelude.WriteString(source)
		}
	}
	if len(p.declared) > 0 {
		fmt.Fprintf(&prelude, "let %s;\n", strings.Join(p.declared, ", "))
	}
	return prelude.String() + p.String() + "\n", nil
}

// A script is JavaScript being written. Variables get names of its own making,
// since an id may be any text.
type script struct {
	formatter
	needs     [helperCount]bool
	used      map[reference]bool
	variables map[reference]string
	declared  []string
	clears    map[string]string // by id: a statement, with %[1]s for its variable
}

func (p *script) noteNeeds(o *op) {
	for _, ref := range o.uses() {
		p.used[ref] = true
	}
	// Following a promise can end in a cycle, which rejects.
	reports := o.rejects() || o.promise != "" && o.name != "await" || o.listens()
	p.needs[reportHelper] = p.needs[reportHelper] || reports
	p.needs[showHelper] = p.needs[showHelper] || reports || o.showValue
	p.needs[repeatHelper] = p.needs[repeatHelper] || o.name == "interval"
	p.needs[closeHelper] = p.needs[closeHelper] || o.name == "close"
	p.needs[chainHelper] = p.needs[chainHelper] || o.chain > 1
	p.needs[contextHelper] = p.needs[contextHelper] || o.name == "context" || o.showContext || o.name == "post" && o.ms > 0
	p.needs[waitHelper] = p.needs[waitHelper] || (o.name == "work" || o.name == "post") && o.ms > 0
	p.needs[postHelper] = p.needs[postHelper] || o.name == "post" && o.ms <= 0
	p.needs[busyHelper] = p.needs[busyHelper] || o.name == "busy"
	if o.makes(scheduledID) {
		statement := "clearTimeout(%[1]s);"
		if o.name == "immediate" {
			statement = "clearImmediate(%[1]s);"
		}
		if earlier, rebound := p.clears[o.id]; rebound && earlier != statement {
			statement = "(%[1]s.refresh ? clearTimeout : clearImmediate)(%[1]s);"
		}
		p.clears[o.id] = statement
	}
}

func (p *script) variable(prefix string, kind idKind, id string) string {
	ref := reference{kind, id}
	if p.variables[ref] == "" {
		p.variables[ref] = fmt.Sprint(prefix, len(p.declared)+1)
		p.declared = append(p.declared, p.variables[ref])
	}
	return p.variables[ref]
}

func (p *script) timer(id string) string    { return p.variable("t", scheduledID, id) }
func (p *script) promise(id string) string  { return p.variable("p", promiseID, id) }
func (p *script) resolver(id string) string { return p.variable("r", resolverID, id) }

func (p *script) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// list writes statements. value is the expression for the current value.
func (p *script) list(list []*op, value string) {
	for _, o := range list {
		p.newline()
		if o.chain > 1 {
			p.printf("chain(%d, (link) => ", o.chain)
		}
		switch {
		case o.id == "":
		case o.makes(promiseID) && p.used[reference{promiseID, o.id}]:
			p.printf("%s = ", p.promise(o.id))
		case o.makes(scheduledID) && (p.used[reference{scheduledID, o.id}] || p.used[reference{timerID, o.id}]):
			p.printf("%s = ", p.timer(o.id))
		}
		p.statement(o, value)
	}
}

// block writes "before{ list }after". A first statement may precede the list.
func (p *script) block(before, first string, list []*op, value, after string) {
	p.WriteString(before + "{")
	p.depth++
	if first != "" {
		p.newline()
		p.WriteString(first)
	}
	p.list(list, value)
	p.depth--
	if first != "" || len(list) > 0 {
		p.newline()
	}
	p.WriteString("}" + after)
}

func (p *script) call(before string, o *op, after string) {
	if o.unref {
		after += ").unref("
	}
	if o.chain > 1 {
		before, after = before+"link"+after+"), ", ""
	}
	p.block(before+"() => ", "", o.do, undefined, after+");")
}

var calls = map[string]string{
	"tick":       "process.nextTick(",
	"microtask":  "queueMicrotask(",
	"immediate":  "setImmediate(",
	"io":         "require('fs').stat('.', ",
	"close":      "new Pipe(constants.SOCKET).close(",
	"beforeExit": "process.once('beforeExit', ",
	"exit":       "process.once('exit', ",
}

func (p *script) statement(o *op, value string) {
	switch o.name {
	case "log":
		p.log(o, value)
	case "timeout":
		p.call("setTimeout(", o, ", "+number(o.ms))
	case "interval":
		p.call(fmt.Sprintf("repeat(%d, ", o.times), o, ", "+number(o.ms))
	case "clear":
		p.printf(p.clears[o.id], p.timer(o.id))
	case "refresh":
		p.printf("%s.refresh();", p.timer(o.id))
	case "busy":
		p.printf("busy(%s);", number(o.ms))
	case "throw":
		p.printf("throw %s;", quote(o.reason))
	default:
		switch {
		case calls[o.name] != "":
			p.call(calls[o.name], o, "")
		case shapes[o.name].since == 2:
			p.version2Statement(o, value)
		default:
			p.promiseStatement(o)
		}
	}
}

func (p *script) log(o *op, value string) {
	p.printf("log(%s", quote(o.text))
	if o.showValue {
		p.printf(" + ' ' + show(%s)", value)
	}
	if o.showContext {
		p.WriteString(" + ' ' + context.getStore()")
	}
	p.WriteString(");")
}

func (p *script) promiseStatement(o *op) {
	switch o.name {
	case "promise":
		keep := ""
		if p.used[reference{resolverID, o.id}] {
			keep = p.resolver(o.id) + " = { resolve, reject };"
		}
		p.block("new Promise((resolve, reject) => ", keep, o.do, undefined, ");")
	case "resolve":
		p.printf("%s.resolve(%s);", p.resolver(o.id), p.operand(o))
	case "reject":
		p.printf("%s.reject(%s);", p.resolver(o.id), quote(o.reason))
	case "then":
		p.printf("%s.then(", p.promise(o.on))
		if o.do != nil {
			p.block("(value) => ", "", o.do, "value", "")
		} else {
			p.WriteString(undefined)
		}
		if o.catch != nil {
			p.block(", (reason) => ", "", o.catch, "reason", "")
		}
		p.WriteString(");")
	case "finally":
		p.call(p.promise(o.on)+".finally(", o, "")
	case "async":
		p.block("(async (value) => ", "", o.do, "value", ")();")
	case "await":
		if o.catch == nil {
			p.printf("value = await %s;", p.operand(o))
		} else {
			p.block("try { value = await "+p.operand(o)+"; } catch (reason) ", "value = reason;", o.catch, "reason", "")
		}
	case "return":
		p.printf("return %s;", p.operand(o))
	default:
		p.printf("Promise.%s([%s]);", o.name, join(o.of, p.promise))
	}
}

func (p *script) operand(o *op) string {
	switch {
	case o.promise != "":
		return p.promise(o.promise)
	case o.sleeps:
		return "new Promise((resolve) => setTimeout(resolve, " + number(o.ms) + "))"
	}
	return quote(o.value)
}
