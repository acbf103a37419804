package cluster

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var randomTypes = flag.Int("json.types", 1000, "how many random types to send; raise it after upgrading go-json")

// even is zero by a method of its own.
type even int

func (e even) IsZero() bool { return e%2 == 0 }

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// leaves have the values of each type that is not made of others.
var leaves = [][]any{
	{true}, {-1, 1 << 30}, {int8(-128)}, {uint8(255)}, {uint64(1<<64 - 1)}, {even(1), even(2)},
	{0.1, -1e-9, 1e21}, {float32(0.1)}, {"a", "<é\"\n\xff"}, {json.Number("1.0")}, {[]byte{}, []byte("abcd")},
	{time.Unix(1e9, 5).UTC()}, {level(1)}, {stamp{"a"}}, {Inner{1, 2, 3}},
}

func (d dice) typeOf(depth int) reflect.Type {
	if depth == 0 {
		return reflect.TypeOf(pick(d, leaves...)[0])
	}
	switch inner := d.typeOf(depth - 1); d.IntN(8) {
	case 0, 1:
		return reflect.PointerTo(inner)
	case 2:
		return reflect.SliceOf(inner)
	case 3:
		return reflect.ArrayOf(d.IntN(3), inner)
	case 4:
		return reflect.MapOf(reflect.TypeOf(pick[any](d, "", 0, uint8(0), level(0))), inner)
	}
	fields := make([]reflect.StructField, d.IntN(4))
	for i := range fields {
		tag := pick(d, "", "", "", "a", "A", "é", "a b", "<", "a'b", "-") + pick(d, "", "", ",omitempty", ",omitempty", ",omitzero", ",omitzero", ",string")
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: d.typeOf(d.IntN(depth)), Tag: reflect.StructTag(`json:"` + tag + `"`)}
	}
	return reflect.StructOf(fields)
}

func (d dice) valueOf(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	if d.IntN(5) == 0 {
		return v
	}
	for _, values := range leaves {
		if reflect.TypeOf(values[0]) == t {
			v.Set(reflect.ValueOf(pick(d, values...)))
			return v
		}
	}
	switch t.Kind() {
	case reflect.Pointer:
		v.Set(d.valueOf(t.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(t, d.IntN(3), 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			v.Index(i).Set(d.valueOf(t.Elem()))
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range d.IntN(3) {
			v.SetMapIndex(d.valueOf(t.Key()), d.valueOf(t.Elem()))
		}
	default:
		for _, field := range v.Fields() {
			field.Set(d.valueOf(field.Type()))
		}
	}
	return v
}

func TestRandomTypesFollowEncodingJSON(t *testing.T) {
	d, plain := dice{rand.New(rand.NewPCG(1, 1))}, 0
	for range *randomTypes {
		sent := d.typeOf(d.IntN(5))
		if quirksOf(sent) == (quirks{}) {
			plain++
		}
		for _, received := range []reflect.Type{sent, sent, reflect.TypeFor[any](), d.typeOf(d.IntN(3))} {
			travels(t, d.valueOf(sent).Addr().Interface(), received)
		}
	}
	assert.Greater(t, plain, *randomTypes/2, "or this would compare encoding/json with itself")
}
