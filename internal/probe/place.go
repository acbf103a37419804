package probe

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// A Place is a line of source code. The zero Place is unknown.
type Place struct {
	Function string
	File     string
	Line     int
}

// String formats p as "main.serve (/src/main.go:12)".
func (p Place) String() string {
	if p.File == "" {
		return p.Function
	}
	return fmt.Sprintf("%s (%s:%d)", p.Function, p.File, p.Line)
}

// Code is the address of a function's code.
type Code uintptr

// CodeOf returns the code of fn, which must be of a function type. It is a
// [reflect.Value.Pointer] that is cheap enough for every task.
func CodeOf[F any](fn F) Code {
	if closure := *(**Code)(unsafe.Pointer(&fn)); closure != nil {
		return *closure
	}
	return 0
}

// CodeIn returns the code of a function, or of a struct's first field.
func CodeIn(handler any) Code {
	value := reflect.ValueOf(handler)
	if value.Kind() == reflect.Struct {
		value = value.Field(0)
	}
	return Code(value.Pointer())
}

// Place returns the function's first line.
func (c Code) Place() Place {
	fn := runtime.FuncForPC(uintptr(c))
	if fn == nil {
		return Place{}
	}
	if method, ok := strings.CutSuffix(fn.Name(), "-fm"); ok {
		return Place{Function: method} // a method value's code is generated
	}
	file, line := fn.FileLine(uintptr(c))
	return Place{fn.Name(), file, line}
}

// The folders of this module and of the standard library, as stacks spell them.
// Under -trimpath the second is empty.
var (
	moduleRoot   = strings.TrimSuffix(CodeOf(CodeIn).Place().File, "internal/probe/place.go")
	standardRoot = strings.TrimSuffix(path.Dir(CodeOf(strings.Cut).Place().File), "strings")
)

// IsUsers reports whether p is neither in this library nor in Go's, which includes the modules
// of golang.org/x. It goes by the file, as an inlined closure takes the name of its caller.
func (p Place) IsUsers() bool {
	if !strings.Contains(p.File, "/") {
		return false // generated
	}
	if inModule, ok := strings.CutPrefix(p.File, moduleRoot); ok {
		folder, _, _ := strings.Cut(inModule, "/")
		return strings.HasSuffix(inModule, "_test.go") || slices.Contains([]string{"cmd", "examples", "tests"}, folder)
	}
	if strings.Contains("/"+p.File, "/golang.org/x/") {
		return false
	}
	if standardRoot != "" {
		return !strings.HasPrefix(p.File, standardRoot)
	}
	host, _, _ := strings.Cut(p.File, "/")
	return strings.Contains(host, ".") || host == mainHost()
}

// mainHost is the first element of the main module's path, which like those of the
// standard library may have no dot.
var mainHost = sync.OnceValue(func() (host string) {
	if info, ok := debug.ReadBuildInfo(); ok {
		host, _, _ = strings.Cut(info.Main.Path, "/")
	}
	return host
})
