package sim

import (
	"fmt"
	"slices"
	"strings"
)

var (
	modeNames       = []string{Coop: "coop", Deathmatch: "deathmatch", TeamBattle: "teams", CaptureTheFlag: "ctf", Survival: "survival", Hill: "hill"}
	dropSetNames    = []string{AllDrops: "all", ClassicDrops: "classic", NoDrops: "off"}
	difficultyNames = []string{Normal: "normal", Easy: "easy", Hard: "hard"}
	kindNames       = []string{PlayerTank: "player", Basic: "basic", Fast: "fast", Power: "power", Armor: "armour", Boss: "boss"}
	dropNames       = []string{NoDrop: "none", Star: "star", Helmet: "helmet", Clock: "clock",
		Shovel: "shovel", Grenade: "grenade", ExtraLife: "extra life",
		Mines: "mines", Ricochet: "ricochet", Laser: "laser", Speed: "speed"}
	causeNames = []string{ByShot: "shot", ByRicochet: "ricochet", ByMine: "mine", ByLaser: "laser",
		ByGrenade: "grenade", ByZone: "zone", ByDisconnect: "disconnect"}
)

func (m Mode) String() string       { return formatEnum(modeNames, m) }
func (d Difficulty) String() string { return formatEnum(difficultyNames, d) }
func (s DropSet) String() string    { return formatEnum(dropSetNames, s) }
func (c Cause) String() string      { return formatEnum(causeNames, c) }
func (k Kind) String() string       { return formatEnum(kindNames, k) }
func (k DropKind) String() string   { return formatEnum(dropNames, k) }

func (m Mode) MarshalText() ([]byte, error)       { return []byte(m.String()), nil }
func (s DropSet) MarshalText() ([]byte, error)    { return []byte(s.String()), nil }
func (d Difficulty) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (m *Mode) UnmarshalText(text []byte) error       { return parseEnum(modeNames, text, m) }
func (s *DropSet) UnmarshalText(text []byte) error    { return parseEnum(dropSetNames, text, s) }
func (d *Difficulty) UnmarshalText(text []byte) error { return parseEnum(difficultyNames, text, d) }

func formatEnum[T ~uint8](names []string, value T) string {
	if int(value) >= len(names) {
		return fmt.Sprint(uint8(value))
	}
	return names[value]
}

func parseEnum[T ~uint8](names []string, text []byte, value *T) error {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	*value = T(i)
	return nil
}
