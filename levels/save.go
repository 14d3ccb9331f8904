package levels

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// HasCopy reports whether a file in dir holds the custom level of s, apart from comments.
func (s Selection) HasCopy(dir string) bool {
	paths, _ := ListFiles(dir) // an unreadable directory is treated as empty
	for _, path := range paths {
		if d, err := loadDesign(path); err == nil && bytes.Equal(NewCustomSelection(d).Custom, s.Custom) {
			return true
		}
	}
	return false
}

// SaveCopy writes the custom level of s to a new file in dir, and returns the name that selects
// it. It never replaces a file, or changes which level an existing name selects.
func (s Selection) SaveCopy(dir string) (name string, err error) {
	d, err := Parse(s.Custom)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	paths, err := ListFiles(dir)
	if err != nil {
		return "", err
	}
	// The title comes from another player, so only its letters and digits reach the path.
	words := strings.FieldsFunc(toSlug(d.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	stem, usedNames := cmp.Or(strings.Join(words, "-"), "untitled"), newPathIndex(paths)
	for number := 1; ; number++ {
		if name = stem; number > 1 {
			name = fmt.Sprint(stem, "-", number)
		}
		// IsLocal rejects the device names of Windows.
		if _, isBuiltin := findBuiltin(name); isBuiltin || name == RandomName || usedNames.findPath(name) != "" || !filepath.IsLocal(name) {
			continue
		}
		if err := createFile(filepath.Join(dir, name+Extension), Format(&d)); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

// createFile fails with fs.ErrExist if path exists, and leaves no partial file.
func createFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
