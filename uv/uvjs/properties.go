package uvjs

import (
	"maps"
	"slices"

	"github.com/dop251/goja"
)

// properties is a [goja.DynamicObject] that holds what a script adds to an object of
// ours. It costs one word until that happens.
type properties struct{ added map[string]goja.Value }

func (p *properties) Get(key string) goja.Value { return p.added[key] }

func (p *properties) Has(key string) bool { return p.added[key] != nil }

func (p *properties) Keys() []string { return slices.Sorted(maps.Keys(p.added)) }

func (p *properties) Set(key string, value goja.Value) bool {
	if p.added == nil {
		p.added = map[string]goja.Value{}
	}
	p.added[key] = value
	return true
}

func (p *properties) Delete(key string) bool {
	delete(p.added, key)
	return true
}
