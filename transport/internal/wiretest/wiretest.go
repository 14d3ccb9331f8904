// Package wiretest checks that the wire format does not change by accident.
package wiretest

import (
	"encoding"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
)

var shouldUpdate = flag.Bool("update-wire", false, "rewrite testdata/wire.golden")

// CheckGolden compares lines with testdata/wire.golden.
func CheckGolden(t *testing.T, lines ...string) {
	t.Helper()
	const path = "testdata/wire.golden"
	actual := strings.Join(lines, "\n") + "\n"
	if *shouldUpdate {
		if err := os.WriteFile(path, []byte(actual), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expected, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if actual != strings.ReplaceAll(string(expected), "\r\n", "\n") {
		t.Errorf("the wire format differs from %s. If that is intended, pass -update-wire, and raise protocolVersion "+
			"unless it has risen since the last release.\nactual:\n%sexpected:\n%s", path, actual, expected)
	}
}

// FormatCBOR returns name and the diagnostic notation (RFC 8949, section 8) of data.
func FormatCBOR(t *testing.T, name string, data []byte) string {
	t.Helper()
	notation, err := cbor.Diagnose(data)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return name + ": " + notation
}

// BuildSample returns a T in which no encoded field is zero, so that omitempty
// hides none. Each value derives from its field's index, never from its name.
func BuildSample[T any]() (sample T) {
	fillValue(reflect.ValueOf(&sample).Elem(), 1)
	return sample
}

func fillValue(value reflect.Value, number int) {
	switch kind := value.Kind(); {
	case value.Type() == reflect.TypeFor[netip.AddrPort]():
		value.Set(reflect.ValueOf(netip.MustParseAddrPort("192.0.2.1:8265")))
	case kind == reflect.Struct:
		for field := range value.Type().Fields() {
			if field.IsExported() || field.Anonymous {
				fillValue(value.FieldByIndex(field.Index), field.Index[0]+1)
			}
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fillValue(value.Elem(), number)
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fillValue(value.Index(0), number)
	case kind == reflect.Array:
		fillValue(value.Index(0), number)
	case kind == reflect.Map:
		key, element := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fillValue(key, number)
		fillValue(element, number)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, element)
	case kind == reflect.Bool:
		value.SetBool(true)
	case kind == reflect.String:
		value.SetString(fmt.Sprint("text", number))
	default:
		value.Set(reflect.ValueOf(number).Convert(value.Type()))
	}
}

var integerKeyPattern = regexp.MustCompile(`^(\d+),keyasint(,|$)`)

// FindKeyErrors returns an error for each struct field reachable from root that
// has no integer key or repeats one. The encoder silently drops repeated keys.
func FindKeyErrors(root reflect.Type) (errs []error) {
	switch kind := root.Kind(); {
	case root.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()):
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Array, kind == reflect.Map:
		return FindKeyErrors(root.Elem())
	case kind == reflect.Struct:
		return findFieldKeyErrors(root, map[string]bool{})
	}
	return nil
}

func findFieldKeyErrors(structType reflect.Type, usedKeys map[string]bool) (errs []error) {
	for field := range structType.Fields() {
		tag := field.Tag.Get("cbor")
		switch match := integerKeyPattern.FindStringSubmatch(tag); {
		case field.Anonymous && tag == "" && field.Type.Kind() == reflect.Struct:
			errs = append(errs, findFieldKeyErrors(field.Type, usedKeys)...)
		case !field.IsExported():
		case match == nil:
			errs = append(errs, fmt.Errorf("%v.%s has no integer CBOR key", structType, field.Name))
		case usedKeys[match[1]]:
			errs = append(errs, fmt.Errorf("%v.%s repeats CBOR key %s", structType, field.Name, match[1]))
		default:
			usedKeys[match[1]] = true
			errs = append(errs, FindKeyErrors(field.Type)...)
		}
	}
	return errs
}
