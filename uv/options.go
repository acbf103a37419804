package uv

import (
	"context"
	"fmt"

	"github.com/go-libuv/libuv/internal/uverr"
)

// An Option configures [Run] or [Start].
type Option func(*config)

type config struct {
	parent context.Context
	rule   CheckpointRule
	setUps []func(*Loop) error
}

// AddSetUp is for module.Option.
func (c *config) AddSetUp(setUp func(*Loop) error) { c.setUps = append(c.setUps, setUp) }

// WithContext stops the loop when ctx ends, with ctx's cause as its error.
// [Loop.Context] has ctx's values.
func WithContext(ctx context.Context) Option {
	return func(c *config) { c.parent = ctx }
}

// A CheckpointRule says when ticks and microtasks run.
type CheckpointRule int

const (
	// Node11 is the rule of Node 11 and later, and the default: a checkpoint
	// follows every callback.
	Node11 CheckpointRule = iota
	// Node10 has no checkpoint between timers of one duration, or within a
	// batch of immediates.
	Node10
	// Browser has a checkpoint after every callback, even one that panics, and
	// makes a tick an ordinary microtask.
	Browser
)

// WithCheckpoints chooses the checkpoint rule.
func WithCheckpoints(rule CheckpointRule) Option {
	return func(c *config) { c.rule = rule }
}

func configure(opts []Option) (config, error) {
	c := config{parent: context.Background()}
	for _, opt := range opts {
		if opt != nil {
			opt(&c)
		}
	}
	switch {
	case c.parent == nil:
		return c, uverr.ErrNilContext
	case c.rule < Node11 || c.rule > Browser:
		return c, fmt.Errorf("unknown checkpoint rule %d", c.rule)
	}
	return c, nil
}
