// Manual writes the man pages and shell completions that a release ships.
//
//	go run ./tui/cli/manual DIRECTORY
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"tanks/tui/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIRECTORY")
	}
	if err := writeManual(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func writeManual(outputDirectory string) error {
	man, completions := filepath.Join(outputDirectory, "man"), filepath.Join(outputDirectory, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.GetCommandTree()
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "6", Source: "tanks", Manual: "Games"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "tanks.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "tanks.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "tanks.fish"), true),
	)
}
