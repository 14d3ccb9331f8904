package sim

import (
	"fmt"
	"reflect"
	"strings"
)

// Diff returns the path of the first field in which a and b differ, with both values, as in
// "Tanks[3].Position.X: 4.5 != 4". It returns "" if they are equal.
func Diff(a, b *World) string {
	return strings.TrimPrefix(diffValues(reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem()), ".")
}

func diffValues(a, b reflect.Value) string {
	switch a.Kind() {
	case reflect.Struct:
		for i := range a.NumField() {
			if found := diffValues(a.Field(i), b.Field(i)); found != "" {
				return "." + a.Type().Field(i).Name + found
			}
		}
	case reflect.Array:
		for i := range a.Len() {
			if found := diffValues(a.Index(i), b.Index(i)); found != "" {
				return fmt.Sprintf("[%d]%s", i, found)
			}
		}
	default:
		if !a.Equal(b) {
			return fmt.Sprintf(": %v != %v", a, b)
		}
	}
	return ""
}
