package server

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"tanks/levels"
	"tanks/sim"
)

func TestConfigMistakesHaveTheirLines(t *testing.T) {
	const room = "[[rooms]]\nname = 'A'\nmodes = ['ctf']\n"
	for text, expected := range map[string]string{
		"\nname = Club":                               `^f:2: `,
		"name = 'a'\nname = 'b'":                      `^f:2: .*already`,
		"\n\nnmae = 'x'":                              `^f:3: unknown key "nmae"$`,
		"[limits]\nvisitors = 'many'":                 `^f:2: cannot decode TOML string into a value of type int$`,
		"[limits]\n\nvisitors = 0\nper_address = -1":  `^f:3: limits.visitors: 0 is outside.*\nf:4: limits.per_address: `,
		"\nlimits = {idle_seconds = 1}":               `^f:2: limits.idle_seconds: `,
		"admins = [\n'SHA256:short',\n\n'ssh-rsa x']": `^f:2: admins: .*\nf:4: admins: `,
		"access_code = ' '":                           `^f:1: access_code: is blank`,
		"hostname = 'example.org:22'":                 `^f:1: hostname: `,
		room + room:                                   `^f:5: rooms.name: "A" is the name of an earlier`,
		room + "[[rooms]]\nname = 'B'":                `^f:4: rooms.modes: expected at least one`,
		room + "levels = ['random',\n'nowhere']":      `^f:5: rooms.levels: .*nowhere`,
		room + "seats = 9\nskill = 'great'":           `^f:4: rooms.seats: .*\nf:5: rooms.skill: .*great`,
		room + "drops = 'some'":                       `^f:4: rooms.drops: .*some`,
		room + "bots = 3":                             `^f:4: unknown key "rooms.bots"$`,
		"[[rooms]]\nname='A'\nmodes=['coop','ctf']":   `^f:3: rooms.modes: coop cannot rotate`,
		"[[rooms]]\nname='A'\nmodes=['chess']":        `^f:3: rooms.modes: .*chess`,
	} {
		if _, err := ParseConfig("f", []byte(text)); err == nil || !regexp.MustCompile(expected).MatchString(err.Error()) {
			t.Errorf("ParseConfig(%q) returned %v, expected %s", text, err, expected)
		}
	}
}

func TestConfigAcceptsWindowsTextKeysAndLevelFiles(t *testing.T) {
	directory, key := t.TempDir(), makeSigner("ada").PublicKey()
	design := levels.Generate(sim.Deathmatch, 1, 1)
	os.WriteFile(filepath.Join(directory, "own.level"), levels.Format(&design), 0o600)
	text := "\ufeffwelcome = '''\r\nOne\r\nTwo'''\r\nadmins = ['" + strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) + " ada@home']\r\n" +
		"[[rooms]]\r\nname = 'A'\r\nmodes = ['deathmatch', 'hill']\r\nlevels = ['own.level', 'random', 'own']\r\n"
	config := requireValue(ParseConfig(filepath.Join(directory, "server.toml"), []byte(text)))
	first, second := config.RoomTypes[0].buildSetup(0, 1), config.RoomTypes[0].buildSetup(1, 1)
	if config.Welcome != "One\nTwo" || config.AdminKeys[0] != getKey(key) || len(first.Level.Custom) == 0 || second.Mode != sim.Hill || second.Level.Name != levels.RandomName {
		t.Errorf("config = %+v", config)
	}
}

func FuzzParseConfig(f *testing.F) {
	f.Add("name = 'a'\nadmins = ['x']\nlimits = {visitors = 3}\n[[rooms]]\nname = 'A'\nmodes = ['ctf']\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ToLower(text), "level") || strings.Contains(text, `\`) {
			t.Skip("it could name any file")
		}
		config, _ := ParseConfig("f", []byte(text))
		for _, roomType := range config.RoomTypes {
			if err := roomType.buildSetup(1, 1).Validate(); err != nil {
				t.Errorf("an accepted room type has an invalid setup: %v", err)
			}
		}
	})
}

func TestDocumentedConfigsAreValid(t *testing.T) {
	_, example, _ := strings.Cut(string(requireValue(os.ReadFile("../../docs/server.md"))), "```toml\n")
	example, _, _ = strings.Cut(example, "```")
	packaged := regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(requireValue(os.ReadFile("../../.packaging/server.toml"))), "$1")
	for _, text := range []string{example, packaged} {
		if config, err := ParseConfig("f", []byte(text)); err != nil || len(config.AdminKeys) != 1 {
			t.Errorf("ParseConfig returned %v for\n%s", err, text)
		}
	}
}
