package server

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/joincode"
	"tanks/transport/server/store"
)

const (
	maxServerNameLength = 40
	maxWelcomeLength    = 400
	maxRoomTypeCount    = 16
)

// ConfigError lists the mistakes in a configuration.
type ConfigError struct {
	Path     string
	Mistakes []ConfigMistake
}

type ConfigMistake struct {
	Line    int
	Message string
}

func (e *ConfigError) Error() string {
	var lines []string
	for _, m := range e.Mistakes {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", e.Path, m.Line, m.Message))
	}
	return strings.Join(lines, "\n")
}

// LoadConfig parses the file at path. An empty path gives the defaults.
func LoadConfig(path string) (Config, error) {
	if path == "" {
		return ParseConfig("", nil)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Config{}, err
	}
	return ParseConfig(path, data)
}

// ParseConfig parses data, the content of the file at path. Level files are relative to path.
func ParseConfig(path string, data []byte) (Config, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	p, file := configParser{directory: filepath.Dir(path)}, newDefaultConfigFile()
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file)
	if missing, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range missing.Errors {
			line, _ := e.Position()
			p.mistakes = append(p.mistakes, ConfigMistake{line, fmt.Sprintf("unknown key %q", strings.Join(e.Key(), "."))})
		}
	} else if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		message := goFieldPattern.ReplaceAllString(strings.TrimPrefix(decodeErr.Error(), "toml: "), "a value of type ")
		return Config{}, &ConfigError{path, []ConfigMistake{{line, message}}}
	} else if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	p.lines = indexLines(data)
	config := p.buildConfig(&file)
	if len(p.mistakes) > 0 {
		slices.SortStableFunc(p.mistakes, func(a, b ConfigMistake) int { return a.Line - b.Line })
		return Config{}, &ConfigError{path, p.mistakes}
	}
	return config, nil
}

// goFieldPattern matches the part of go-toml's type errors that names a Go field.
var goFieldPattern = regexp.MustCompile(`struct field .* of type \*?`)

// indexLines maps each key path, such as "rooms.1.levels.0", to its line. Decoded values have no position.
func indexLines(data []byte) map[string]int {
	var parser unstable.Parser
	lines, tableCounts, table := map[string]int{}, map[string]int{}, ""
	readKey := func(prefix string, node *unstable.Node) (path string, line int) {
		path = prefix
		for parts := node.Key(); parts.Next(); {
			path, line = path+"."+strings.ToLower(string(parts.Node().Data)), parser.Shape(parts.Node().Raw).Start.Line
		}
		return path, line
	}
	var indexNode func(path string, node *unstable.Node)
	indexNode = func(path string, node *unstable.Node) {
		switch node.Kind {
		case unstable.KeyValue:
			path, line := readKey(path, node)
			lines[path] = line
			indexNode(path, node.Value())
		case unstable.InlineTable, unstable.Array:
			for index, children := 0, node.Children(); children.Next(); index++ {
				if node.Kind == unstable.Array {
					indexNode(path+"."+strconv.Itoa(index), children.Node())
				} else {
					indexNode(path, children.Node())
				}
			}
		case unstable.String:
			lines[path] = parser.Shape(node.Raw).Start.Line
		}
	}
	for parser.Reset(data); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			indexNode(table, node)
			continue
		}
		path, line := readKey("", node)
		if table = path; node.Kind == unstable.ArrayTable {
			table += "." + strconv.Itoa(tableCounts[path])
			tableCounts[path]++
		}
		lines[table] = line
	}
	return lines
}

// configParser validates a configFile, and collects every mistake.
type configParser struct {
	directory string
	lines     map[string]int
	mistakes  []ConfigMistake
}

// reportMistake uses the line of key, or else of its nearest ancestor in the file.
func (p *configParser) reportMistake(key, format string, args ...any) {
	path := "." + key
	for path != "" && p.lines[path] == 0 {
		path, _, _ = strings.CutLast(path, ".")
	}
	names := slices.DeleteFunc(strings.Split(key, "."), func(part string) bool { return part[0] <= '9' })
	p.mistakes = append(p.mistakes, ConfigMistake{max(p.lines[path], 1), strings.Join(names, ".") + ": " + fmt.Sprintf(format, args...)})
}

func (p *configParser) checkRange(key string, value, low, high int) int {
	if value < low || value > high {
		p.reportMistake(key, "%d is outside the range [%d, %d]", value, low, high)
	}
	return value
}

func (p *configParser) parseName(key, text string, maxLength int) string {
	name := sanitize.CleanLine(text, len(text))
	if length := utf8.RuneCountInString(name); length == 0 || length > maxLength {
		p.reportMistake(key, "expected 1 to %d characters, found %d", maxLength, length)
	}
	return name
}

func (p *configParser) parseEnum(key, text string, value encoding.TextUnmarshaler) {
	if err := value.UnmarshalText([]byte(text)); err != nil {
		p.reportMistake(key, "%v", err)
	}
}

func (p *configParser) buildConfig(f *configFile) Config {
	c := Config{
		Name: p.parseName("name", f.Name, maxServerNameLength), Welcome: cleanText(strings.TrimSpace(f.Welcome)), Hostname: f.Hostname,
		MaxVisitors:           p.checkRange("limits.visitors", f.Limits.Visitors, 1, 100_000),
		MaxVisitorsPerAddress: p.checkRange("limits.per_address", f.Limits.PerAddress, 1, 100_000),
		MaxUnlistedRooms:      p.checkRange("limits.unlisted_rooms", f.Limits.UnlistedRooms, 0, 100_000),
		IdleSeatTimeout:       time.Duration(p.checkRange("limits.idle_seconds", f.Limits.IdleSeconds, 10, 1800)) * time.Second,
		MaxReplayBytes:        int64(p.checkRange("limits.replay_megabytes", f.Limits.ReplayMegabytes, 0, 1_000_000)) * 1e6,
	}
	if length := utf8.RuneCountInString(c.Welcome); length > maxWelcomeLength {
		p.reportMistake("welcome", "expected at most %d characters, found %d", maxWelcomeLength, length)
	}
	if !hostnamePattern.MatchString(f.Hostname) {
		p.reportMistake("hostname", "%q is not a host name or an IP address without a port", f.Hostname)
	}
	if f.AccessCode != nil {
		if c.AccessCode = joincode.Parse(*f.AccessCode); c.AccessCode == "" {
			p.reportMistake("access_code", "is blank; remove the key for an open server")
		}
	}
	for i, text := range f.Admins {
		c.AdminKeys = append(c.AdminKeys, p.parseKey(fmt.Sprint("admins.", i), strings.TrimSpace(text)))
	}
	if len(f.Rooms) == 0 {
		f.Rooms = defaultRoomTypes
	}
	for i := range f.Rooms {
		prefix := fmt.Sprint("rooms.", i, ".")
		t := p.buildRoomType(prefix, &f.Rooms[i])
		if i == maxRoomTypeCount {
			p.reportMistake(prefix+"name", "at most %d room types are allowed", maxRoomTypeCount)
		}
		if slices.ContainsFunc(c.RoomTypes, func(other RoomType) bool { return other.Name == t.Name }) {
			p.reportMistake(prefix+"name", "%q is the name of an earlier room type", t.Name)
		}
		c.RoomTypes = append(c.RoomTypes, t)
	}
	return c
}

var (
	hostnamePattern    = regexp.MustCompile(`^([\w.-]*|[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:.]*)$`)
	fingerprintPattern = regexp.MustCompile(`^SHA256:[A-Za-z0-9+/]{43}$`)
)

func (p *configParser) parseKey(key, text string) store.Key {
	if fingerprintPattern.MatchString(text) {
		return store.Key(text)
	}
	publicKey, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		p.reportMistake(key, "expected the content of a .pub file, or a fingerprint that starts with SHA256:")
		return ""
	}
	if strings.HasPrefix(publicKey.Type(), "sk-") {
		p.reportMistake(key, "the SSH server does not accept FIDO keys")
	}
	return getKey(publicKey)
}

func (p *configParser) buildRoomType(prefix string, f *roomTypeFile) RoomType {
	t := RoomType{
		Name:      p.parseName(prefix+"name", f.Name, sanitize.MaxNameLength),
		SeatCount: p.checkRange(prefix+"seats", getOrDefault(f.Seats, sim.MaxSeats), 1, sim.MaxSeats),
		MaxRooms:  p.checkRange(prefix+"max_rooms", f.MaxRooms, 0, 100_000),
		Modes:     make([]sim.Mode, len(f.Modes)),
	}
	t.Setup.BotCount = p.checkRange(prefix+"fill_to", getOrDefault(f.FillTo, defaultFillCount), 0, sim.MaxSeats)
	t.Setup.ScoreLimit = p.checkRange(prefix+"score_limit", f.ScoreLimit, 0, 9999)
	t.Setup.TimeLimit = sim.Frame(p.checkRange(prefix+"round_seconds", getOrDefault(f.RoundSeconds, defaultRoundSeconds), 1, 3600)) * sim.FramesPerSecond
	p.parseEnum(prefix+"skill", cmp.Or(f.Skill, "normal"), &t.Setup.Skill)
	p.parseEnum(prefix+"difficulty", cmp.Or(f.Difficulty, "normal"), &t.Setup.Difficulty)
	p.parseEnum(prefix+"drops", cmp.Or(f.Drops, "all"), &t.Setup.Drops)
	mistakeCount := len(p.mistakes)
	for i, name := range f.Modes {
		p.parseEnum(fmt.Sprint(prefix, "modes.", i), name, &t.Modes[i])
	}
	switch {
	case len(p.mistakes) > mistakeCount:
		return t
	case len(t.Modes) == 0:
		p.reportMistake(prefix+"modes", `expected at least one mode, as in modes = ["deathmatch"]`)
		return t
	case slices.Contains(t.Modes, sim.Coop) && (len(t.Modes) > 1 || len(f.Levels) > 1):
		p.reportMistake(prefix+"modes", "coop cannot rotate with other modes, or through a list of levels")
	}
	for i, name := range f.Levels {
		t.Levels = append(t.Levels, p.resolveLevel(fmt.Sprint(prefix, "levels.", i), name, t.Modes))
	}
	if len(t.Levels) == 0 {
		t.Levels = []levels.Selection{{}}
	}
	return t
}

// resolveLevel checks that the level is playable in each of modes.
func (p *configParser) resolveLevel(key, name string, modes []sim.Mode) (selection levels.Selection) {
	if filepath.Ext(name) != "" && !filepath.IsAbs(name) {
		name = filepath.Join(p.directory, name)
	}
	for _, mode := range modes {
		var err error
		if selection, err = levels.ResolveSelection(name, mode, p.directory); err != nil {
			p.reportMistake(key, "%v", err)
			break
		}
	}
	return selection
}

// cleanText sanitizes each line of text.
func cleanText(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = sanitize.CleanLine(line, len(line))
	}
	return strings.Join(lines, "\n")
}

func getKey(publicKey ssh.PublicKey) store.Key { return store.Key(ssh.FingerprintSHA256(publicKey)) }
