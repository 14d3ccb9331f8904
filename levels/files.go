package levels

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ListDirectory lists the levels in dir, with Err set on invalid ones. A missing directory is treated as empty.
func ListDirectory(dir string) ([]Entry, error) {
	entries, err := ListNames(dir)
	for i := range entries {
		entries[i].LoadDetails()
	}
	return entries, err
}

// ListNames is [ListDirectory] without reading the files: it sets only Name and Path.
func ListNames(dir string) (entries []Entry, err error) {
	paths, err := ListFiles(dir)
	names := newPathIndex(paths)
	for _, path := range paths {
		entries = append(entries, Entry{Name: CleanText(names.getShortestName(path)), Path: path})
	}
	return entries, err
}

// LoadDetails sets the other fields of e from the file at e.Path.
func (e *Entry) LoadDetails() {
	d, err := loadDesign(e.Path)
	loaded := newEntry(e.Name, &d)
	loaded.Path, loaded.Err = e.Path, err
	*e = loaded
}

// getShortestName returns the shortest name that resolves to path, and not to a built-in level
// or another file.
func (names pathIndex) getShortestName(path string) string {
	for _, name := range []string{getStem(path), filepath.Base(path)} {
		if _, isBuiltin := findBuiltin(name); !isBuiltin && toSlug(name) != RandomName && names.findPath(name) == path {
			return name
		}
	}
	return path
}

// pathIndex maps the accepted names of a directory's files to their paths.
type pathIndex map[string]string

func newPathIndex(paths []string) pathIndex {
	names := pathIndex{}
	for _, path := range slices.Backward(paths) { // so that the first path takes precedence
		names[toSlug(getStem(path))], names[toSlug(filepath.Base(path))] = path, path
	}
	for _, path := range paths {
		names[filepath.Base(path)] = path
	}
	return names
}

func (names pathIndex) findPath(name string) string { return cmp.Or(names[name], names[toSlug(name)]) }

// ListFiles returns the regular files in dir, excluding hidden files and editor backups.
func ListFiles(dir string) (paths []string, err error) {
	if dir == "" {
		return nil, nil
	}
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name())
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && !strings.HasPrefix(file.Name(), ".") && !strings.HasSuffix(path, "~") {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Source is the unparsed text of a level and its origin.
type Source struct {
	Name   string // a built-in level's name, or a file path
	Text   []byte
	IsFile bool
}

// GetLabel returns Name, sanitized for printing.
func (s Source) GetLabel() string { return CleanText(s.Name) }

// FindSource resolves arg as a built-in level, then as a path, then as a name in userDir. If
// userDir is empty, the last step is skipped.
func FindSource(arg, userDir string) (Source, error) {
	if b, ok := findBuiltin(arg); ok {
		return Source{Name: b.name, Text: slices.Clone(b.text)}, nil
	}
	path := arg
	if info, err := os.Stat(arg); err != nil || info.IsDir() {
		paths, _ := ListFiles(userDir) // an unreadable directory is treated as empty
		if found := newPathIndex(paths).findPath(arg); found != "" {
			path = found
		} else if errors.Is(err, fs.ErrNotExist) {
			return Source{}, notFoundError(arg)
		}
	}
	text, err := ReadFile(path)
	return Source{Name: path, Text: text, IsFile: true}, err
}

// notFoundError is returned for a name that resolves to no level. It wraps fs.ErrNotExist.
type notFoundError string

func (name notFoundError) Error() string {
	if name == RandomName {
		return "a random level is new each time; `tanks levels generate` prints one"
	}
	return fmt.Sprintf("there is no level or file called %q; `tanks levels list` names the levels", string(name))
}

func (notFoundError) Unwrap() error { return fs.ErrNotExist }

// ReadFile reads at most MaxFileBytes+1 bytes of path, enough to detect an oversized file.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
}

// ParseDesign parses and validates the source. An empty title defaults to the file name.
func (s Source) ParseDesign() (Design, error) {
	d, diagnostics, _ := Check(s.Text)
	if len(diagnostics) > 0 {
		return d, diagnostics[0]
	}
	if d.Title == "" {
		d.Title = DeriveTitle(s.Name)
	}
	return d, nil
}

// DeriveTitle returns the default title for the file at path.
func DeriveTitle(path string) string { return formatTitle(getStem(path)) }

func loadDesign(path string) (Design, error) {
	text, err := ReadFile(path)
	if err != nil {
		return Design{}, err
	}
	return Source{Name: path, Text: text, IsFile: true}.ParseDesign()
}

// getStem returns the base name of path without its extension, including the double extension
// (.level.txt) that Notepad creates.
func getStem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), Extension)
}

// toSlug normalizes name for lookup: it folds case, removes apostrophes and replaces spaces with hyphens.
func toSlug(name string) string {
	return strings.NewReplacer(" ", "-", "'", "").Replace(strings.ToLower(CleanText(name)))
}
