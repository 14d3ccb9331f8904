package arena

import (
	"strings"

	"tanks/sim"
)

// sprite is a bitmap with one character per pixel. A dot is transparent.
type sprite []string

// parseSpriteSheet splits art into its space-separated sprites.
func parseSpriteSheet(art string) (sprites []sprite) {
	for line := range strings.Lines(strings.TrimSpace(art)) {
		for i, row := range strings.Fields(line) {
			if i == len(sprites) {
				sprites = append(sprites, nil)
			}
			sprites[i] = append(sprites[i], row)
		}
	}
	return sprites
}

// sample returns the character at (x, y) of a square, upward-facing sprite after rotating
// it to facing and scaling it to size.
func (s sprite) sample(x, y, size int, facing sim.Direction) byte {
	switch facing {
	case sim.Right:
		x, y = y, size-1-x
	case sim.Down:
		y = size - 1 - y
	case sim.Left:
		x, y = y, x
	}
	if size != len(s) {
		x, y = x*len(s)/size, y*len(s)/size
	}
	return s[y][x]
}

// The supported scales of a match, in pixels per tile.
var (
	pixelScales = []int{3, 4, 5, 6, 7, 8, 10, 12, 14, 16}
	textScales  = []int{3, 4, 6}
)

// A sheet of pixelSprites holds one tank per sim.Kind, followed by these.
const (
	baseSpriteIndex = sim.KindCount + iota
	ruinSpriteIndex
	flagSpriteIndex
)

// pixelSprites holds one sheet per scale. G is the barrel color, H the hull color and P
// the highlight. T and t are track links, which alternate as the tank moves.
var pixelSprites = [...][]sprite{
	3: parseSpriteSheet(`
		.G. .G. .G. .G. .G. G.G  G.G ... PHH
		THT THT THT THT THT THT  THT ... PH.
		T.T T.T T.T T.T T.T TTT  HHH T.T P..`),
	4: parseSpriteSheet(`
		.GG. .GG. .GG. .GG. .GG. G..G  G..G .... PHHH
		.GG. .GG. .GG. .GG. .GG. GHHG  GHHG .... PHHH
		THHT THHT THHT THHT THHT THHT  THHT T... PHH.
		THHT THHT THHT THHT THHT TTTT  TTTT TT.T P...`),
	5: parseSpriteSheet(`
		..G.. ..G.. ..G.. .GGG. ..G.. .G.G.  G.G.G ..... PHHHH
		T.G.T T.G.T .TGT. ..G.. TTGTT TGHGT  GGGGG ..... PHHH.
		THHHT THHHT .HHH. THHHT THHHT THHHT  THHHT T.... PHHHH
		THHHT THHHT THHHT THHHT THHHT THHHT  THHHT TT..T P....
		T...T T...T T...T T...T TTTTT TTTTT  TT.TT TTT.T P....`),
	6: parseSpriteSheet(`
		..GG.. ..GG.. ..GG.. .GGGG. ..GG.. .G..G.  G.GG.G ...... PHHHHH
		T.GG.T T.GG.T .TGGT. ..GG.. TTGGTT TGHHGT  GGGGGG ...... PHHHH.
		tHHHHt tHHHHt .HHHH. THHHHT tHHHHt tHHHHt  THHHHT ...... PHHHH.
		THHHHT THHHHT THHHHT tHHHHt THHHHT THHHHT  THHHHT T..... PHHHHH
		tHHHHt tHHHHt tHHHHt THHHHT tHHHHt tHHHHt  THHHHT TT...T P.....
		T....T T....T T....T t....t TTTTTT TTTTTT  TT..TT TTT.TT P.....`),
	7: parseSpriteSheet(`
		...G... ...G... ...G... ..GGG.. ...G... ..G.G..  G..G..G ....... PHHHHHH
		TT.G.TT ...G... .T.G.T. ...G... TTHGHTT T.G.G.T  GG.G.GG ....... PHHHHH.
		ttHGHtt TTHGHTT .tHGHt. TT.G.TT ttHGHtt tHGHGHt  GGGGGGG ....... PHHHH..
		TTHHHTT ttHHHtt ..HHH.. ttHHHtt TTHHHTT THHHHHT  .THHHT. .T..... PHHHHH.
		ttHHHtt TTHHHTT TTHHHTT TTHHHTT ttHHHtt tHHHHHt  .THHHT. .TT..T. PHHHHHH
		TTHHHTT ttHHHtt ttHHHtt ttHHHtt TTHHHTT THHHHHT  .TH.HT. .TT.TT. P......
		tt...tt TT...TT TT...TT TT...TT ttTTTtt tTTTTTt  TTT.TTT TTT.TTT P......`),
	8: parseSpriteSheet(`
		...GG... ...GG... ...GG... ..GGGG.. ...GG... .GG..GG.  G..GG..G ........ PHHHHHHH
		TT.GG.TT ...GG... .T.GG.T. ...GG... TTHGGHTT .GG..GG.  GG.GG.GG ........ PHHHHHH.
		ttHGGHtt TT.GG.TT .tHGGHt. TT.GG.TT ttHGGHtt TGGHHGGT  GGGGGGGG ........ PHHHHH..
		TTHHHHTT ttHHHHtt .THHHHT. ttHGGHtt TTHHHHTT tHHHHHHt  .THHHHT. ........ PHHHHH..
		ttHHHHtt TTHHHHTT ..HHHH.. TTHHHHTT ttHHHHtt THHHHHHT  .THHHHT. .T...... PHHHHHH.
		TTHHHHTT ttHHHHtt TTHHHHTT ttHHHHtt TTHHHHTT tHHHHHHt  .THHHHT. .TT...T. PHHHHHHH
		ttHHHHtt TTHHHHTT ttHHHHtt TTHHHHTT ttHHHHtt THHHHHHT  .TH..HT. .TT..TT. P.......
		TT....TT tt....tt TT....TT tt....tt TTTTTTTT tTTTTTTt  TTT..TTT TTTT.TTT P.......`),
}

// getPixelSprite returns sprite index for tiles of size pixels. A size above the largest
// sheet uses the sheet of half that size.
func getPixelSprite(index, size int) sprite {
	if size >= len(pixelSprites) {
		size /= 2
	}
	return pixelSprites[size][index]
}

// A sheet of textSprites holds one tank per sim.Direction, followed by these.
const (
	textBaseIndex = int(sim.Left) + 1 + iota
	textRuinIndex
	textFlagIndex
)

// textSprites holds one sheet per entry of textScales. L is replaced by the label.
var textSprites = [...][]sprite{
	3: parseSpriteSheet(`
		/L\ [L> \L/ <L]  |L| x_x |L>`),
	4: parseSpriteSheet(`
		./\. [LL\ [LL] /LL]  |HQ| .... |LL>
		[LL] [==/ .\/. \==]  |__| x__x |...`),
	6: parseSpriteSheet(`
		..||.. ====.. [====] ..====  |^^^^| ...... |-LL->
		[=LL=] |LL|== [=LL=] ==|LL|  |=HQ=| .x.... |---/.
		[====] ====.. ..||.. ..====  |____| x_xx_x |.....`),
}
