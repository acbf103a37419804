package looptest

import "fmt"

func (p *script) version2Statement(o *op, value string) {
	switch o.name {
	case "mark":
		p.printf("%s = performance.now();", p.variable("m", markID, o.id))
	case "elapsed":
		p.printf("log(%s + (performance.now() - %s >= %s));", quote(o.text+" "), p.variable("m", markID, o.id), number(o.ms))
	case "repeat":
		p.block(fmt.Sprintf("for (let i = 0; i < %d; i++) ", o.times), "", o.do, value, "")
	case "context":
		p.block("context.run("+quote(o.value)+", () => ", "", o.do, value, ");")
	case "work":
		p.work(o)
	case "post":
		if o.ms > 0 {
			p.call("context.run(undefined, wait, "+number(o.ms)+", ", o, "")
		} else {
			p.call("post(", o, "")
		}
	case "stop":
		if o.code != 0 {
			p.printf("process.exit(%d);", o.code)
		} else {
			p.WriteString("process.exit();")
		}
	case "exitCode":
		p.printf("process.exitCode = %d;", o.code)
	case "ref", "unref":
		p.printf("%s.%s();", p.timer(o.id), o.name)
	case "hasRef":
		p.printf("log(%s + %s.hasRef());", quote(o.text+" "), p.timer(o.id))
	case "rejectionHandled":
		p.block("process.once('rejectionHandled', (promise) => ", "", o.do, "reasons.get(promise)", ");")
	default:
		p.block("process.once('"+o.name+"', (reason) => ", "", o.do, "reason", ");")
	}
}

func (p *script) work(o *op) {
	start, value := "require('fs').stat('.', ", undefined
	if o.reason != "" {
		start, value = "require('fs').stat('', ", quote(o.reason)
	}
	if o.ms > 0 {
		start = "wait(" + number(o.ms) + ", "
	}
	p.block(start+"() => ", "", o.do, value, ");")
}
