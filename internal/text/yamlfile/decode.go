package yamlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// Unmarshaler is a type with more than one written form, such as a name or a
// mapping. Its errors should come from [Pos.Errorf].
type Unmarshaler interface {
	UnmarshalNode(n *Node) error
}

// Decode stores the node in the value that into points at.
//
// A struct takes a mapping. Its keys are the fields' yaml tags, and one tagged
// `yaml:"name,required"` must be there and not blank. A field of type [Pos]
// receives the mapping's place, and a field of type *[Node] the value as it is,
// even if null. Any other value is left as it was by a null or a missing key, so
// defaults can be set beforehand.
//
// Slices, maps with string keys, pointers, strings, booleans, numbers,
// [time.Duration], any (see [Node.Value]) and [Unmarshaler] are supported. Any
// other type is a panic.
func (n *Node) Decode(into any) error { return n.DecodeAs("the content", into) }

// DecodeAs is [Node.Decode] for a part of a file, which errors call what.
func (n *Node) DecodeAs(what string, into any) error {
	return decode(n, what, reflect.ValueOf(into).Elem())
}

func decode(n *Node, what string, v reflect.Value) error {
	into := v.Addr().Interface()
	if node, ok := into.(**Node); ok {
		*node = n
		return nil
	}
	if n.IsNull() {
		return nil
	}
	if custom, ok := into.(Unmarshaler); ok {
		return custom.UnmarshalNode(n)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return decode(n, what, v.Elem())
	case reflect.Interface:
		v.Set(reflect.ValueOf(n.Value()))
		return nil
	case reflect.Struct:
		return decodeStruct(n, what, v)
	case reflect.Slice:
		return decodeSlice(n, what, v)
	case reflect.Map:
		return decodeMap(n, what, v)
	}
	return decodeScalar(n, what, v)
}

func wrongType(n *Node, what, want string) error {
	return n.Errorf("%s is %s; want %s", what, n.Describe(), want)
}

func decodeSlice(n *Node, what string, v reflect.Value) error {
	if n.Kind != List {
		return wrongType(n, what, `a list, with "- " before each item or [ ] around them`)
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Items), len(n.Items)))
	for i, item := range n.Items {
		itemName := fmt.Sprintf("item %d of %s", i+1, what)
		if item.IsNull() {
			return wrongType(item, itemName, "a value, so fill it in or remove it")
		}
		if err := decode(item, itemName, v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(n *Node, what string, v reflect.Value) error {
	if n.Kind != Mapping {
		return wrongType(n, what, "a mapping of name: value")
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, f := range n.Fields {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := decode(f.Value, f.Key, value); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(f.Key).Convert(v.Type().Key()), value)
	}
	return nil
}

func decodeStruct(n *Node, what string, v reflect.Value) error {
	var keys, required []string
	var fields []reflect.Value
	for i := range v.NumField() {
		field := v.Type().Field(i)
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if field.Type == reflect.TypeFor[Pos]() && field.IsExported() {
			v.Field(i).Set(reflect.ValueOf(n.Pos))
		} else if key != "" && key != "-" {
			keys, fields = append(keys, key), append(fields, v.Field(i))
			if options == "required" {
				required = append(required, key)
			}
		}
	}
	if n.Kind != Mapping {
		return wrongType(n, what, "a mapping with the keys "+strings.Join(keys, ", "))
	}
	for _, f := range n.Fields {
		i := slices.Index(keys, f.Key)
		if i < 0 {
			return f.Unknown("key", keys)
		}
		if err := decode(f.Value, f.Key, fields[i]); err != nil {
			return err
		}
	}
	for _, key := range required {
		switch value := n.Get(key); {
		case value == nil:
			return n.Errorf("key %q is missing; add it", key)
		case value.IsNull(), value.Kind == Scalar && strings.TrimSpace(value.Text) == "":
			return value.Errorf("%s has no value; fill it in", key)
		}
	}
	return nil
}

// Unknown is the error for a field whose key is none of known. The noun says
// what keys are here.
func (f Field) Unknown(noun string, known []string) error {
	hint := nearest.Hint(f.Key, known)
	if f.Value.IsNull() && f.Value.Text == "" {
		// Inside { }, stray text reads as a key with no value.
		if before, _, ok := strings.Cut(f.Key, ":"); ok && slices.Contains(known, before) {
			hint = "put a space after the colon"
		} else if _, near := nearest.Name(f.Key, known); !near {
			hint = "if it is the rest of a text with a comma, put that text in quotes; otherwise " + hint
		}
	}
	return f.Errorf("unknown %s %.80q; %s", noun, f.Key, hint)
}
