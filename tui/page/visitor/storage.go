package visitor

import (
	"tanks/sim"
	"tanks/transport/server"
	"tanks/tui/page"
	"tanks/tui/settings"
)

// LoadSettings returns the settings of an SSH visitor, or defaults if the account has none, and
// the storage that saves them. The storage is nil for a guest.
func LoadSettings(lobby server.Lobby, defaults settings.Settings) (settings.Settings, page.Storage) {
	profile := lobby.GetProfile()
	loaded, err := settings.Parse([]byte(profile.Settings))
	if profile.Settings == "" || err != nil {
		loaded = defaults
	}
	if loaded.Name = profile.Name; profile.Guest != 0 {
		return loaded, nil
	}
	return loaded, accountStorage{lobby}
}

// accountStorage is a [page.Storage] in a server account.
type accountStorage struct{ lobby server.Lobby }

func (s accountStorage) SaveSettings(_, edited settings.Settings) error {
	edited.Name = "" // the server must agree to a name, and stores it separately
	_, err := s.lobby.Call(s.lobby.GetContext(), server.Request{Kind: server.RequestSaveSettings, Text: string(settings.Format(edited))})
	return err
}

func (s accountStorage) LoadRecords() (settings.Records, error) {
	response, err := s.lobby.Call(s.lobby.GetContext(), server.Request{Kind: server.RequestStatistics})
	return convertToRecords(response.Statistics), err
}

// The server records scores and stages itself, from its confirmed world.
func (accountStorage) AddScore(settings.Score) (rank int, err error) { return 0, nil }
func (accountStorage) RecordClearedStage(sim.Difficulty, int) error  { return nil }
