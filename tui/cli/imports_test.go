package cli

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	tcellPackages = "github.com/gdamore/tcell/..."
	tviewPackages = "github.com/rivo/tview/..."
	cobraPackages = "github.com/spf13/cobra/..."
)

// importRules lists what a package may not import, directly or through other packages of the
// project. In a pattern, "/..." also matches subdirectories. Test files are exempt.
var importRules = []struct {
	from      string
	forbidden []string
}{
	{"tanks/sim/...", []string{"tanks/levels/...", "tanks/transport/...", "tanks/tui/...", tcellPackages, tviewPackages, cobraPackages}},
	{"tanks/levels/...", []string{"tanks/transport/...", "tanks/tui/...", tcellPackages, tviewPackages, cobraPackages}},
	{"tanks/transport/...", []string{"tanks/tui/...", tcellPackages, tviewPackages, cobraPackages}},
	{"tanks/transport/lockstep", []string{"tanks/..."}},
	{"tanks/transport/sshd", []string{"tanks/transport/room", "tanks/transport/match"}},
	{"tanks/transport/room", []string{"tanks/transport/sshd"}},
	{"tanks/tui", []string{"tanks/tui/cli/...", cobraPackages}},
	// A page that cannot import tui cannot hold a *tui.App.
	{"tanks/tui/page/...", []string{"tanks/tui", "tanks/tui/cli/...", cobraPackages}},
	{"tanks/tui/ui/...", []string{"tanks/sim", "tanks/levels/...", "tanks/transport/...", "tanks/tui", "tanks/tui/page/..."}},
}

// importGraph maps each package of the project to its imports.
type importGraph map[string][]string

// loadImportGraph parses the files for every operating system. Unlike a go list subprocess,
// reading them makes the test cache depend on them.
func loadImportGraph(t *testing.T) importGraph {
	graph, module := importGraph{}, os.DirFS("../..")
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		importer := path.Join("tanks", path.Dir(name))
		for _, spec := range file.Imports {
			graph[importer] = append(graph[importer], strings.Trim(spec.Path.Value, `"`))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func matchesPattern(importPath, pattern string) bool {
	prefix, isTree := strings.CutSuffix(pattern, "/...")
	return importPath == prefix || isTree && strings.HasPrefix(importPath, prefix+"/")
}

// findViolations returns one chain of imports for each forbidden dependency.
func (g importGraph) findViolations() (chains []string) {
	for _, rule := range importRules {
		for root := range g {
			if !matchesPattern(root, rule.from) {
				continue
			}
			visited := map[string]bool{}
			var visitImports func(importer, chain string)
			visitImports = func(importer, chain string) {
				for _, imported := range g[importer] {
					if visited[imported] {
						continue
					}
					visited[imported] = true
					if slices.ContainsFunc(rule.forbidden, func(pattern string) bool { return matchesPattern(imported, pattern) }) {
						chains = append(chains, chain+" -> "+imported)
					} else {
						visitImports(imported, chain+" -> "+imported)
					}
				}
			}
			visitImports(root, root)
		}
	}
	return chains
}

func TestImportRules(t *testing.T) {
	graph := loadImportGraph(t)
	for _, chain := range graph.findViolations() {
		t.Errorf("forbidden import: %s", chain)
	}
	if !slices.Contains(graph["tanks"], "tanks/tui/cli") {
		t.Errorf("the imports of main are %q, expected tanks/tui/cli", graph["tanks"])
	}
}

func TestImportRulesFindIndirectViolations(t *testing.T) {
	graph := importGraph{"tanks/tui/page/play": {"tanks/tui/arena"}, "tanks/tui/arena": {"tanks/tui"}}
	expected := []string{"tanks/tui/page/play -> tanks/tui/arena -> tanks/tui"}
	if actual := graph.findViolations(); !slices.Equal(actual, expected) {
		t.Errorf("violations = %q, expected %q", actual, expected)
	}
}
