package uvjs

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/uvjs/internal/portable"
)

// An Option configures a runtime. One Option may serve any number of runtimes.
type Option func(*config)

type config struct {
	ctx            context.Context
	stdout, stderr io.Writer
	args, env      []string
	modules        []Module
	setUps         []func(*Runtime) error
	link           *portable.Link // nil but for package eventloop
}

var (
	errNilOption = errors.New("nil option")
	errNilWriter = errors.New("nil writer; use io.Discard")
	errBadModule = errors.New("a module needs a Name and a Load")
)

// WithContext ends the runtime when ctx ends, as [Runtime.Stop] does but with ctx's
// cause. A deadline counts in real time, even if ctx is a timeout of the loop.
func WithContext(ctx context.Context) Option { return func(c *config) { c.ctx = ctx } }

// WithOutput sets where console and process.stdout and stderr write. The default is
// [os.Stdout] and [os.Stderr]. Each line is one call of Write, on the loop.
func WithOutput(stdout, stderr io.Writer) Option {
	return func(c *config) { c.stdout, c.stderr = stdout, stderr }
}

// WithArgs sets process.argv, which is otherwise empty. In Node it begins with the
// program and the script.
func WithArgs(args ...string) Option {
	args = slices.Clone(args)
	return func(c *config) { c.args = args }
}

// WithEnv sets process.env, which is otherwise empty, from strings of the form
// "key=value". What a script changes there stays in its runtime.
func WithEnv(environ []string) Option {
	environ = slices.Clone(environ)
	return func(c *config) { c.env = environ }
}

// WithModule gives scripts some modules. Each hides an earlier or built-in one that
// has its name.
func WithModule(modules ...Module) Option {
	modules = slices.Clone(modules)
	return func(c *config) { c.modules = append(c.modules, modules...) }
}

// WithSetUp has fn called on the new runtime, as by [Runtime.Do]. If it fails, so
// does [New].
func WithSetUp(fn func(r *Runtime) error) Option {
	return func(c *config) { c.setUps = append(c.setUps, fn) }
}

func configure(opts []Option) (config, error) {
	c := config{ctx: context.Background(), stdout: os.Stdout, stderr: os.Stderr}
	for _, opt := range opts {
		if opt == nil {
			return c, errNilOption
		}
		opt(&c)
	}
	switch {
	case c.ctx == nil:
		return c, uverr.ErrNilContext
	case c.stdout == nil || c.stderr == nil:
		return c, errNilWriter
	case slices.ContainsFunc(c.modules, func(m Module) bool { return m.Name == "" || m.Load == nil }):
		return c, errBadModule
	case slices.ContainsFunc(c.setUps, func(fn func(*Runtime) error) bool { return fn == nil }):
		return c, libuv.ErrNilCallback
	}
	return c, nil
}
