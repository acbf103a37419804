package cluster

import (
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	fastjson "github.com/goccy/go-json"
)

// The rules are those of encoding/json, which is several times slower than Node's. So
// go-json stands in for it on plain data, where the two agree. If that fails,
// encoding/json has the last word, and gives the error.

func appendJSON(frame []byte, pointer any) ([]byte, error) {
	if !quirksOf(reflect.TypeOf(pointer)).inEncoding {
		fast := lineAppender{frame}
		err := fastjson.NewEncoder(&fast).Encode(pointer)
		// No receiver takes what is too deep, and encoding/json could run out of stack on it.
		if _, tooDeep := errors.AsType[*fastjson.SyntaxError](err); err == nil || tooDeep || errors.Is(err, ErrTooLarge) {
			return fast.frame, err
		}
	}
	standard := lineAppender{frame}
	err := json.NewEncoder(&standard).Encode(pointer)
	return standard.frame, err
}

// A lineAppender takes an encoder's one write, which saves the copy that Marshal makes.
type lineAppender struct{ frame []byte }

func (a *lineAppender) Write(line []byte) (_ int, err error) {
	a.frame, err = appendLimited(a.frame, line[:len(line)-len("\n")])
	return len(line), err
}

func decodeJSON(payload []byte, pointer any) error {
	if !quirksOf(reflect.TypeOf(pointer)).inDecoding && fastjson.Unmarshal(payload, pointer) == nil {
		return nil
	}
	reflect.ValueOf(pointer).Elem().SetZero()
	return json.Unmarshal(payload, pointer)
}

// quirks say where go-json could give a type another result than encoding/json.
type quirks struct{ inEncoding, inDecoding bool }

var knownQuirks sync.Map // by reflect.Type

func quirksOf(t reflect.Type) (q quirks) {
	if known, ok := knownQuirks.Load(t); ok {
		return known.(quirks)
	}
	q.find(t, map[reflect.Type]bool{})
	knownQuirks.Store(t, q)
	return q
}

// The two differ in when they call these methods, and on what.
var hooks = []reflect.Type{
	reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.Unmarshaler](),
	reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler](), reflect.TypeFor[encoding.TextAppender](),
	reflect.TypeFor[fastjson.MarshalerContext](), reflect.TypeFor[fastjson.UnmarshalerContext](), reflect.TypeFor[interface{ IsZero() bool }](),
}

func (q *quirks) find(t reflect.Type, seen map[reflect.Type]bool) {
	if seen[t] || t == reflect.TypeFor[time.Time]() {
		return
	}
	if seen[t] = true; slices.ContainsFunc(hooks, reflect.PointerTo(t).Implements) {
		*q = quirks{true, true}
		return
	}
	switch t.Kind() {
	case reflect.Float32: // it is rounded twice
		q.inDecoding = true
	case reflect.Interface: // it could hold anything
		q.inEncoding = true
	case reflect.Pointer, reflect.Slice, reflect.Array:
		q.find(t.Elem(), seen)
	case reflect.Map:
		if key := reflect.Zero(t.Key()); key.Kind() != reflect.String && !key.CanInt() && !key.CanUint() {
			*q = quirks{true, true}
		}
		q.find(t.Key(), seen)
		q.find(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Anonymous && field.Type.Kind() == reflect.Pointer || strings.Contains(field.Tag.Get("json"), ",string") {
				*q = quirks{true, true}
			}
			if field.IsExported() || field.Anonymous {
				q.find(field.Type, seen)
			}
		}
	}
}
