package editor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"tanks/levels"
	"tanks/sim"
)

// levelFile tracks the file that is being edited.
type levelFile struct {
	path            string
	originalContent []byte        // when it was opened
	lastContent     []byte        // as last read or written
	savedDesign     levels.Design // a design equal to this has no unsaved changes
}

func (f *levelFile) getBaseName() string { return filepath.Base(f.path) }

// getStem returns the path without its extension.
func (f *levelFile) getStem() string { return strings.TrimSuffix(f.path, filepath.Ext(f.path)) }

func openLevelFile(path string) (levelFile, levels.Design, error) {
	content, err := levels.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return levelFile{}, levels.Design{}, err
	}
	f := levelFile{path: path, originalContent: content, lastContent: content, savedDesign: newDefaultDesign()}
	if len(bytes.TrimSpace(content)) == 0 {
		f.savedDesign.Title = levels.DeriveTitle(path)
	} else if f.savedDesign, err = levels.Parse(content); err != nil {
		return levelFile{}, levels.Design{}, fmt.Errorf("%s: %w; mend that in a text editor first", path, err)
	} else if levels.IsImportedFormat(content) {
		// An imported file is never overwritten, so that its own game can still read it.
		f.path, f.lastContent = f.getStem()+levels.Extension, nil
	}
	return f, f.savedDesign.Clone(), nil
}

// newDefaultDesign returns an empty co-op level that passes validation.
func newDefaultDesign() levels.Design {
	const width, height = 15, 13
	d := levels.NewEmptyDesign(width, height)
	placeAtTile := func(p levels.Piece, x, y int8) { d.PlacePiece(p, sim.Cell{X: 2 * x, Y: 2 * y}) }
	placeAtTile(levels.FirstBase, width/2, height-1)
	placeAtTile(0, width/2-2, height-1)
	placeAtTile(1, width/2+2, height-1)
	for _, x := range []int8{0, width / 2, width - 1} {
		placeAtTile(levels.EnemySpawn, x, 0)
	}
	return d
}

// isModifiedExternally reports whether saving would overwrite content that differs from f.lastContent.
func (f *levelFile) isModifiedExternally() bool {
	content, err := levels.ReadFile(f.path)
	return err == nil && len(content) > 0 && !bytes.Equal(content, f.lastContent)
}

// writeDesign replaces the file atomically.
func (f *levelFile) writeDesign(d *levels.Design) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return err
	}
	// A rename would silently replace a read-only file, a device or a symbolic link,
	// and give a new file the mode of a temporary one.
	info, err := os.Stat(f.path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", f.path)
	}
	probe, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	probe.Close()
	resolvedPath, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	content := f.formatDesign(d)
	if err := atomic.WriteFile(resolvedPath, bytes.NewReader(content)); err != nil {
		if isNew {
			os.Remove(resolvedPath) // the empty probe
		}
		return err
	}
	f.lastContent, f.savedDesign = content, d.Clone()
	return nil
}

// formatDesign serializes d, preserving any text of the original file that is not UTF-8.
func (f *levelFile) formatDesign(d *levels.Design) []byte {
	return levels.Reformat(d, f.originalContent)
}
