// Package uvvet is the analyzer behind the command uvvet. It needs neither cgo nor libuv.
//
// Loop code is a function that takes a *uv.Task, a callback that is given to go-libuv, and
// whatever those call in the same package. There it reports:
//
//   - calls and channel operations that block;
//   - a sync.Mutex, a sync.Once or runtime.LockOSThread that is held across an await.
//
// In a go statement, in a function for uv.Go or uv.Work, and in what those call, it reports
// calls that belong to the loop. Anywhere, it reports an iter.Pull iterator that is used both
// on and off the loop, and tests like os.IsNotExist on go-libuv's errors.
//
// Where it cannot tell, it says nothing. The comment //uvvet:ignore silences its own line,
// or the next one if it stands alone.
package uvvet

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Analyzer runs all the checks. Any driver of [golang.org/x/tools/go/analysis] can use it.
var Analyzer = &analysis.Analyzer{
	Name:      "uvvet",
	Doc:       "report code that would block a go-libuv loop, or use it from the wrong goroutine",
	URL:       "https://pkg.go.dev/" + modulePath + "/uv/uvvet",
	Run:       run,
	FactTypes: []analysis.Fact{new(checksOwner)},
}

// A checker holds what is known about the package that is being checked.
type checker struct {
	*analysis.Pass
	index
	bindings map[binding]*binding // one of each, so that equal functions compare equal
	visits   []visit
	visited  map[placed]bool
	findings map[line]analysis.Diagnostic // a line gets only its first
}

type line struct {
	file   *token.File
	number int
}

func run(pass *analysis.Pass) (any, error) {
	if inLibrary(pass.Pkg) {
		exportOwnerChecks(pass)
		return nil, nil
	}
	if !usesLibrary(pass.Pkg) {
		return nil, nil
	}
	c := &checker{
		Pass:     pass,
		bindings: map[binding]*binding{},
		visited:  map[placed]bool{},
		findings: map[line]analysis.Diagnostic{},
	}
	c.buildIndex()
	c.findPlaces()
	for _, v := range c.visits {
		c.checkBlocking(v)
		c.checkLocks(v)
		c.checkLoopOnly(v)
	}
	c.checkPulls()
	c.checkErrorTests()
	return nil, c.publish()
}

func (c *checker) lineOf(pos token.Pos) line {
	file := c.Fset.File(pos)
	return line{file, file.PositionFor(pos, false).Line}
}

func (c *checker) report(at ast.Node, format string, args ...any) {
	where := c.lineOf(at.Pos())
	if _, reported := c.findings[where]; !reported {
		c.findings[where] = analysis.Diagnostic{Pos: at.Pos(), Message: fmt.Sprintf(format, args...)}
	}
}

// publish reports the findings that no comment silences, in the order of the source.
func (c *checker) publish() error {
	for _, file := range c.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if !strings.HasPrefix(comment.Text, "//uvvet:ignore") {
					continue
				}
				silenced, err := c.lineSilencedBy(comment)
				if err != nil {
					return err
				}
				delete(c.findings, silenced)
			}
		}
	}
	byPosition := func(a, b analysis.Diagnostic) int { return cmp.Compare(a.Pos, b.Pos) }
	for _, finding := range slices.SortedFunc(maps.Values(c.findings), byPosition) {
		c.Report(finding)
	}
	return nil
}

func (c *checker) lineSilencedBy(comment *ast.Comment) (line, error) {
	at := c.lineOf(comment.Pos())
	source, err := c.ReadFile(at.file.Name())
	if err != nil {
		return line{}, err
	}
	before := source[at.file.Offset(at.file.LineStart(at.number)):at.file.Offset(comment.Pos())]
	if len(bytes.TrimSpace(before)) == 0 {
		at.number++
	}
	return at, nil
}
