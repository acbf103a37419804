package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-libuv/libuv/internal/adapter"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/looptest"
)

var verbs = map[string]struct {
	do    func(*command, context.Context) error
	flags string // besides mode and timeout
}{
	"run":   {(*command).run, "explain"},
	"check": {(*command).check, "against cases libuv144 json"},
	"fuzz":  {(*command).fuzz, "against node jobs seed count without json"},
}

var rules = map[string]uv.CheckpointRule{"node": uv.Node11, "node10": uv.Node10, "browser": uv.Browser}

type command struct {
	name           string
	paths          []string
	stdout, stderr io.Writer

	rule                    uv.CheckpointRule
	timeout                 time.Duration
	against                 looptest.Subject // nil for this loop
	recorded                []*looptest.Scenario
	seed                    uint64
	count                   int
	jobs                    int // 0 for the default
	node                    string
	without                 []looptest.Feature
	explain, libuv144, json bool
}

func (c *command) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("loopcheck", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.String("mode", "node", "")
	flags.Uint64Var(&c.seed, "seed", 1, "")
	flags.IntVar(&c.count, "count", 100, "")
	flags.Func("jobs", "", func(text string) (err error) {
		c.jobs, err = strconv.Atoi(text)
		if err != nil || c.jobs < 1 {
			return errors.New("the number of jobs must be whole and above zero")
		}
		return nil
	})
	flags.StringVar(&c.node, "node", "", "")
	flags.BoolVar(&c.explain, "explain", false, "")
	flags.BoolVar(&c.libuv144, "libuv144", false, "")
	flags.BoolVar(&c.json, "json", false, "")
	flags.Func("timeout", "", func(text string) (err error) {
		c.timeout, err = time.ParseDuration(text)
		if err != nil || c.timeout <= 0 {
			return errors.New("the timeout must be above zero and have a unit, as in 30s")
		}
		return nil
	})
	flags.Func("against", "", func(line string) error {
		line = strings.TrimSpace(line)
		if line == "" {
			return errors.New("the command is empty")
		}
		c.against = shellCommand(line)
		return nil
	})
	flags.Func("cases", "", func(level string) error {
		cases := map[string]func() []*looptest.Scenario{"node": looptest.Cases, "libuv": looptest.LibuvCases}[level]
		if cases == nil {
			return errors.New("the levels are node and libuv")
		}
		c.recorded = append(c.recorded, cases()...)
		return nil
	})
	flags.Func("without", "", func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			c.without = append(c.without, looptest.Feature(strings.TrimSpace(name)))
		}
		return nil
	})
	return flags
}

func parseCommand(args []string) (*command, error) {
	c := &command{timeout: time.Minute}
	flags := c.flags()
	// Flags may come before, between or after the other words.
	var words []string
	for {
		err := flags.Parse(args)
		if errors.Is(err, flag.ErrHelp) {
			return nil, err
		}
		if err != nil {
			return nil, usageError(err.Error())
		}
		if flags.NArg() == 0 {
			break
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
	mode := flags.Lookup("mode").Value.String()
	rule, known := rules[mode]
	switch {
	case len(words) == 0:
		return nil, usageError("no command")
	case words[0] == "help":
		return nil, flag.ErrHelp
	case verbs[words[0]].do == nil:
		return nil, usageError(fmt.Sprintf("unknown command %q", words[0]))
	case !known:
		return nil, usageError(fmt.Sprintf("unknown mode %q", mode))
	}
	c.name, c.paths, c.rule = words[0], words[1:], rule
	var err error
	flags.Visit(func(f *flag.Flag) {
		if !slices.Contains(strings.Fields("mode timeout "+verbs[c.name].flags), f.Name) {
			err = usageError(fmt.Sprintf("%s has no option --%s", c.name, f.Name))
		}
	})
	return c, err
}

// thisLoop is go-libuv, at the level that each scenario asks for.
type thisLoop struct{ rule uv.CheckpointRule }

func (l thisLoop) Run(ctx context.Context, s *looptest.Scenario, emit func(line string)) error {
	if s.IsLibuv() {
		return adapter.LibuvRunner().Run(ctx, s, emit)
	}
	return adapter.Runner(l.rule).Run(ctx, s, emit)
}
