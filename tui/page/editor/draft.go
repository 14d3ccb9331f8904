package editor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"tanks/levels"
	"tanks/tui/ui"
)

// draftSuffix ends the name of a draft: a copy of the unsaved design, rewritten after
// every edit so that no work is lost if the process is killed. Each Editor has its own.
var draftSuffix = regexp.MustCompile(`-unsaved-\d+` + regexp.QuoteMeta(levels.Extension) + `$`)

func formatDraftPath(stem string, number int) string {
	return fmt.Sprintf("%s-unsaved-%d%s", stem, number, levels.Extension)
}

// createDraft reserves the first unused draft path for stem.
func createDraft(stem string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return "", err
	}
	for number := 1; ; number++ {
		file, err := os.OpenFile(formatDraftPath(stem, number), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return file.Name(), file.Close()
		} else if !errors.Is(err, os.ErrExist) {
			return "", err
		}
	}
}

// writeDraft replaces the draft atomically, and creates it for stem if there is none.
// It omits fsync, which would delay every mouse event and does not matter to a killed process.
func (e *Editor) writeDraft(stem string) (err error) {
	if e.draftPath == "" {
		if e.draftPath, err = createDraft(stem); err != nil {
			return err
		}
	}
	tempPath := e.draftPath + "~"
	if err = os.WriteFile(tempPath, e.file.formatDesign(&e.design), 0o666); err == nil {
		err = os.Rename(tempPath, e.draftPath)
	}
	if err != nil {
		os.Remove(tempPath)
		if info, statErr := os.Stat(e.draftPath); statErr == nil && info.Size() == 0 {
			os.Remove(e.draftPath)
		}
		e.draftPath = "" // an older draft stays on disk
	}
	return err
}

// syncDraft writes the draft, or removes it if nothing is unsaved. If the level's
// directory is full or read-only, the draft moves to a temporary directory.
func (e *Editor) syncDraft() error {
	if !e.hasUnsavedChanges() {
		if e.draftPath != "" {
			os.Remove(e.draftPath)
			e.draftPath = ""
		}
		return nil
	}
	err := e.writeDraft(e.file.getStem())
	if err == nil {
		return nil
	}
	tempDirectory, tempErr := os.MkdirTemp("", "tanks-")
	if tempErr != nil || e.writeDraft(filepath.Join(tempDirectory, filepath.Base(e.file.getStem()))) != nil {
		os.Remove(tempDirectory)
		e.setErrorStatus(fmt.Errorf("unsaved work is not backed up: %w", err))
		return err
	}
	e.setStatus("Unsaved work is backed up in %s.", e.draftPath)
	return nil
}

// reportUnsavedChanges runs when the page closes, which it does without a prompt if the program exits.
func (e *Editor) reportUnsavedChanges() {
	if err := e.syncDraft(); err != nil {
		e.Stack.PostNotice("Your unsaved work is lost: " + err.Error())
	} else if e.draftPath != "" {
		e.Stack.PostNotice("Your unsaved work is in " + e.draftPath)
	}
}

// findLatestDraft returns the most recently modified draft for stem, or "".
func findLatestDraft(stem string) (latestPath string, latestTime time.Time) {
	directory := filepath.Dir(stem)
	entries, _ := os.ReadDir(directory) // a missing directory has no drafts
	for _, entry := range entries {
		path := filepath.Join(directory, entry.Name())
		if suffix := draftSuffix.FindString(entry.Name()); suffix == "" || entry.Name() != filepath.Base(stem)+suffix {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Size() > 0 && !info.ModTime().Before(latestTime) {
			latestPath, latestTime = path, info.ModTime()
		}
	}
	return latestPath, latestTime
}

// promptToRestoreDraft offers the latest draft that another Editor left for this level.
func (e *Editor) promptToRestoreDraft() {
	path, modifiedAt := findLatestDraft(e.file.getStem())
	if path == "" {
		return
	}
	draft, design, err := openLevelFile(path)
	if err != nil || design.Equal(&e.design) {
		return
	}
	restoreDraft := func() {
		e.file.originalContent = draft.originalContent
		e.applyEdit(func() { e.design = design })
		// The source is removed only once this Editor has its own copy.
		if e.draftPath != "" {
			os.Remove(path)
		}
	}
	e.showSaveDialog(fmt.Sprintf("%s holds unsaved work from %s.", draft.getBaseName(), modifiedAt.Format(time.DateTime)),
		ui.Shortcut{Key: "r", Label: "restore it", OnSelect: restoreDraft},
		ui.Shortcut{Key: "d", Label: "delete it", OnSelect: func() { os.Remove(path) }})
}
