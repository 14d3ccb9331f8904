package userdata

import (
	"cmp"
	"os"
	"time"
)

// SaveDesyncReport writes report to a new file in p.ReportsDirectory, and returns its path.
func (p Paths) SaveDesyncReport(report string) (path string, err error) {
	if err := os.MkdirAll(p.ReportsDirectory, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(p.ReportsDirectory, "desync-"+time.Now().Format("2006-01-02-150405")+"-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(report)
	return file.Name(), cmp.Or(err, file.Close())
}
