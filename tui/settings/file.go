package settings

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tanks/tui/controls"
	"tanks/tui/terminal"
)

const settingsVersion = 1

// Format serializes s as a settings file, with a comment for each setting.
func Format(s Settings) []byte {
	out := fmt.Appendf(nil, "version = %d\n", settingsVersion)
	for _, o := range ListOptions() {
		description, value := o.Description, o.Get(&s)
		if !o.IsBool() {
			value = quoteString(value)
			if o.Choices != nil {
				description += " (" + strings.Join(o.Choices, ", ") + ")"
			}
		}
		out = fmt.Appendf(out, "\n# %s\n%s = %s\n", description, o.Name, value)
	}
	out = append(out, "\n# A key is one character, or a name such as Space, Enter, Tab, Up or F5.\n"+
		"# When you play alone, both players' keys are yours."...)
	lastTable := ""
	for _, binding := range controls.ListBindings() {
		table, name := getBindingName(binding)
		if table != lastTable {
			out, lastTable = fmt.Appendf(out, "\n[%s]\n", table), table
		}
		var keys []string
		for _, key := range s.Controls.Keys[binding] {
			keys = append(keys, quoteString(key.String()))
		}
		out = fmt.Appendf(out, "%s = [%s]\n", name, strings.Join(keys, ", "))
	}
	return out
}

// quoteString returns text as a TOML basic string. text must not contain control characters.
func quoteString(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

func getBindingName(b controls.Binding) (table, name string) {
	table = fmt.Sprintf("player%d", b.Player+1)
	if b.Action.IsCommand() {
		table = "commands"
	}
	return table, strings.ReplaceAll(b.Action.String(), " ", "_")
}

// Parse parses a settings file. Omitted settings keep their defaults, and every error includes
// a line number.
func Parse(data []byte) (Settings, error) {
	entries, err := parseEntries(data)
	if err != nil {
		return NewDefault(), err
	}
	s := NewDefault()
	lines := map[string]int{}
	keyLines := map[terminal.Key]int{}
	for _, e := range entries {
		if firstLine, isDuplicate := lines[e.name]; isDuplicate {
			err = fmt.Errorf("already set on line %d", firstLine)
		} else {
			lines[e.name] = e.line
			err = s.applyEntry(e, keyLines)
		}
		if err != nil {
			return NewDefault(), fmt.Errorf("line %d: %.40s: %w", e.line, strings.Trim(strconv.Quote(e.name), `"`), err)
		}
	}
	return s, nil
}

// applyEntry sets the option or key binding that e names. keyLines maps each bound key to its line number.
func (s *Settings) applyEntry(e entry, keyLines map[terminal.Key]int) error {
	for _, binding := range controls.ListBindings() {
		if table, name := getBindingName(binding); e.name == table+"."+name {
			return s.applyBinding(binding, e, keyLines)
		}
	}
	options := ListOptions()
	i := slices.IndexFunc(options, func(o Option) bool { return o.Name == e.name })
	switch {
	case i < 0 && e.name != "version":
		return newUnknownSettingError(e.name)
	case len(e.values) != 1:
		return errors.New("give one value")
	case i >= 0:
		return options[i].Set(s, e.values[0])
	case e.values[0] != strconv.Itoa(settingsVersion):
		return fmt.Errorf("this tanks reads version %d, so the file may be from a newer one", settingsVersion)
	}
	return nil
}

func newUnknownSettingError(name string) error {
	var names []string
	for _, o := range ListOptions() {
		if strings.HasSuffix(name, "."+o.Name) {
			return fmt.Errorf("move %s above the first [table]", o.Name)
		}
		names = append(names, o.Name)
	}
	return fmt.Errorf("no such setting; there are %s, and keys under [player1], [player2] and [commands]", strings.Join(names, ", "))
}

func (s *Settings) applyBinding(binding controls.Binding, e entry, keyLines map[terminal.Key]int) (err error) {
	var keys []terminal.Key
	for _, name := range e.values {
		key, err := terminal.ParseKey(name)
		if err != nil {
			return err
		}
		if firstLine, isDuplicate := keyLines[key]; isDuplicate {
			return fmt.Errorf("the key %s already has a use on line %d", key, firstLine)
		}
		keys, keyLines[key] = append(keys, key), e.line
	}
	s.Controls.Keys, err = s.Controls.Keys.WithBinding(binding, keys...)
	return err
}

// entry is one key of the file with its value or list of values.
type entry struct {
	line   int
	name   string // lower case, prefixed with its table
	values []string
}

var (
	// unquotedValuePattern matches a line whose value is unquoted text, which TOML rejects.
	// The groups are the key with its equals sign, the value, and the rest of the line.
	unquotedValuePattern = regexp.MustCompile(`(?m)^([^"'#=\n]+=[ \t]*)(\pL[^"'#=\\\n]*?)([ \t]*|[ \t]+#.*)$`)
	whitespaceNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
	keyNormalizer        = strings.NewReplacer("-", "_", "color", "colour")
)

// maxEntries limits parsing work. It is several times the number of valid settings.
const maxEntries = 200

// parseEntries traverses the syntax tree, because decoded values carry no line numbers.
func parseEntries(data []byte) ([]entry, error) {
	data = []byte(unquotedValuePattern.ReplaceAllString(whitespaceNormalizer.Replace(string(decodeBOM(data))), `$1"$2"$3`))
	var (
		parser  unstable.Parser
		entries []entry
		table   string
		add     func(prefix string, pair *unstable.Node)
	)
	add = func(prefix string, pair *unstable.Node) {
		if len(entries) > maxEntries {
			return // entries already contains an unknown or duplicate key, which Parse reports
		}
		name, line := getKeyNameAndLine(&parser, pair)
		e := entry{line: line, name: prefix + name}
		value := pair.Value()
		for children := value.Children(); children.Next(); {
			if value.Kind == unstable.InlineTable {
				add(e.name+".", children.Node())
			}
			e.values = append(e.values, string(children.Node().Data))
		}
		if value.Kind != unstable.Array {
			e.values = []string{string(value.Data)}
		}
		if value.Kind != unstable.InlineTable {
			entries = append(entries, e)
		}
	}
	for parser.Reset(data); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			add(table, node)
		} else {
			table = getDottedName(node) + "."
		}
	}
	if parser.Error() != nil {
		return nil, newSyntaxError(data, parser.Error())
	}
	return entries, nil
}

func getKeyNameAndLine(parser *unstable.Parser, pair *unstable.Node) (name string, line int) {
	parts := pair.Key()
	parts.Next()
	return getDottedName(pair), parser.Shape(parts.Node().Raw).Start.Line
}

func getDottedName(node *unstable.Node) string {
	var names []string
	for parts := node.Key(); parts.Next(); {
		names = append(names, string(parts.Node().Data))
	}
	return keyNormalizer.Replace(strings.ToLower(strings.Join(names, ".")))
}

// newSyntaxError decodes data again to obtain the line number, which err lacks.
func newSyntaxError(data []byte, err error) error {
	var decodeErr *toml.DecodeError
	if !errors.As(toml.Unmarshal(data, &map[string]any{}), &decodeErr) {
		return err
	}
	line, _ := decodeErr.Position()
	if !utf8.Valid(data) && strings.Contains(decodeErr.Error(), "UTF-8") {
		return fmt.Errorf("line %d: this is not UTF-8; save the file as UTF-8, not as ANSI or Windows-1252", line)
	}
	// The decoder takes unquoted text for a misspelt true, false, inf or nan.
	if message := decodeErr.Error(); strings.Contains(message, "expected keyword") || strings.Contains(message, "at start of value") {
		return fmt.Errorf(`line %d: put the value in quotes, as in name = "Ada" or fire = ["Space", "f"]`, line)
	}
	return fmt.Errorf(`line %d: %s (write one to a line, as in name = "Ada" or bell = true)`, line, strings.TrimPrefix(decodeErr.Error(), "toml: "))
}

// decodeBOM decodes data according to its byte-order mark, if any, and removes the mark.
func decodeBOM(data []byte) []byte {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // invalid UTF-16 is replaced
	return data
}
