package fixed

import "testing"

func TestArithmeticAndText(t *testing.T) {
	for _, c := range []struct {
		n     Num
		text  string
		floor int
	}{
		{0, "0", 0},
		{Int(10), "10", 10},
		{Ratio(7, 4), "1.75", 1},
		{Ratio(-1, 2), "-0.5", -1},
		{Ratio(-1, 2).Abs(), "0.5", 0},
		{Ratio(1, 3), "0.33333", 0},
		{Ratio(1, 10_000), "0.00009", 0},
		{One - 1, "0.99998", 0},
	} {
		if c.n.String() != c.text || c.n.Floor() != c.floor {
			t.Errorf("got %v with floor %d, expected %s with floor %d", c.n, c.n.Floor(), c.text, c.floor)
		}
	}
}
