package lockstep

import "testing"

func TestCountDiscardedFrames(t *testing.T) {
	root := epochStart{Epoch{1, 1, 1}, 1}
	early, isLate := epochStart{Epoch{2, 2, 2}, 100}, epochStart{Epoch{2, 3, 3}, 200}
	for name, c := range map[string]struct {
		local, adopted ancestry
		expected       Frame
	}{
		"first snapshot":     {nil, ancestry{root}, 0},
		"same epoch":         {ancestry{root, early}, ancestry{root, early}, 0},
		"adopts a child":     {ancestry{root}, ancestry{root, early}, 200},
		"adopts the parent":  {ancestry{root, isLate}, ancestry{root}, 100},
		"adopts a sibling":   {ancestry{root, isLate}, ancestry{root, early}, 200},
		"is behind the fork": {ancestry{root}, ancestry{root, {Epoch{2, 2, 2}, 400}}, 0},
		"no common ancestor": {ancestry{early}, ancestry{isLate}, 200},
	} {
		if actual := c.local.countDiscardedFrames(300, c.adopted); actual != c.expected {
			t.Errorf("%s: %d frames discarded, expected %d", name, actual, c.expected)
		}
	}
}
