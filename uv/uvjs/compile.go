package uvjs

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// A module's source is compiled as the body of a function. Its lines keep their numbers.
const (
	moduleStart = "(function(exports,require,module,__filename,__dirname){"
	moduleEnd   = "\n})"
)

// moduleSyntax matches the text at which the parser gives up on an ES module.
var moduleSyntax = regexp.MustCompile(`^(import|export)\b`)

// compileFile returns the function for a CommonJS module, or throws a SyntaxError.
func (r *Runtime) compileFile(name, source string) goja.Value {
	if rest, ok := strings.CutPrefix(source, "#!"); ok {
		source = "//" + rest
	}
	program, err := compile(name, moduleStart+source+moduleEnd)
	if failure, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		panic(r.newError(r.vm.Get("SyntaxError"), describeSyntaxError(failure, name, source)))
	}
	r.rethrow(err)
	return must(r.vm.RunProgram(program))
}

// compile is [goja.Compile], but follows no comment to a source map, which could be any file.
func compile(name, source string) (*goja.Program, error) {
	parsed, err := goja.Parse(name, source, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, err
	}
	return goja.CompileAST(parsed, false)
}

// describeSyntaxError gives the place in the file itself, without the function around it.
func describeSyntaxError(failure *goja.CompilerSyntaxError, name, source string) string {
	offset, message := max(failure.Offset-len(moduleStart), 0), failure.Message
	switch {
	case offset > len(source):
		offset, message = len(source), "Unexpected end of input, or a bracket that has no partner"
	case moduleSyntax.MatchString(source[offset:]):
		message = "ES modules are not supported: use require, or bundle the file with esbuild --bundle --format=cjs"
	}
	at := file.NewFile(name, source, 1).Position(offset)
	return fmt.Sprintf("%s:%d:%d: %s", name, at.Line, at.Column, message)
}
