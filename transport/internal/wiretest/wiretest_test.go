package wiretest

import (
	"errors"
	"fmt"
	"reflect"
	"testing"
)

func TestFindKeyErrorsReportsMissingAndRepeatedKeys(t *testing.T) {
	type Inner struct {
		Count int `cbor:"1,keyasint"`
	}
	type element struct{ Untagged int }
	type message struct {
		Inner
		Repeated int        `cbor:"1,keyasint"`
		Elements []*element `cbor:"2,keyasint,omitempty"`
	}
	const expected = "wiretest.message.Repeated repeats CBOR key 1\nwiretest.element.Untagged has no integer CBOR key"
	if actual := fmt.Sprint(errors.Join(FindKeyErrors(reflect.TypeFor[message]())...)); actual != expected {
		t.Errorf("errors are %q, expected %q", actual, expected)
	}
}
