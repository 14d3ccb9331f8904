// Package fixed provides fixed-point numbers. They replace floats, whose results differ between
// processors.
package fixed

import (
	"fmt"
	"strings"
)

// Num is a signed Q16.16 fixed-point number.
type Num int32

const (
	One  Num = 1 << 16
	Half Num = One / 2
)

// Int returns n as a Num.
func Int(n int) Num { return Num(n) * One }

// Ratio returns a/b, rounded toward zero.
func Ratio(a, b int) Num { return Num(int64(a) * int64(One) / int64(b)) }

// Floor returns the greatest integer not above n.
func (n Num) Floor() int { return int(n >> 16) }

// Abs returns the absolute value of n.
func (n Num) Abs() Num { return max(n, -n) }

// String returns n with up to five decimal digits, enough to distinguish any two values.
func (n Num) String() string {
	const scale = 100_000
	sign, size := "", int64(n)
	if n < 0 {
		sign, size = "-", -size
	}
	scaled := (size*scale + int64(Half)) / int64(One)
	text := fmt.Sprintf("%s%d.%05d", sign, scaled/scale, scaled%scale)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}
