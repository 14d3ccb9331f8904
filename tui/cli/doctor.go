package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tanks/transport"
	"tanks/transport/discovery"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/tui/advice"
	"tanks/tui/settings"
	"tanks/tui/text"
	"tanks/tui/userdata"
)

func newDoctorCommand() *cobra.Command {
	var listen, server, code string
	var usesInternet bool
	cmd := &cobra.Command{
		Use:   "doctor [ADDRESS]",
		Short: "Show what this terminal and network support, and how to get the rest",
		Example: `  tanks doctor
  tanks doctor --internet               also ask the router, and the server of the settings
  tanks doctor 4821@play.example.org    watch that game briefly, and show each link`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(cmd *cobra.Command, args []string) {
			out, config := cmd.OutOrStdout(), newNetworkConfig(listen)
			if len(args) > 0 {
				printCheckResults(out, "Links", checkLinks(cmd.Context(), config, args[0], joincode.Parse(code)))
				return
			}
			printCheckResults(out, "Terminal", checkTerminal())
			printCheckResults(out, "\nNetwork", checkNetwork(cmd.Context(), listen))
			if usesInternet || server != "" {
				userSettings, _ := settings.Load(userdata.GetUserPaths().SettingsFile) // checkFiles reports an error
				printCheckResults(out, "\nInternet", checkInternet(cmd.Context(), config, cmp.Or(server, userSettings.Server)))
			}
			printCheckResults(out, "\nFiles", checkFiles(userdata.GetUserPaths()))
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "the `ADDR:PORT` that you would host on")
	cmd.Flags().BoolVar(&usesInternet, "internet", false, "check what tanks host --internet would find")
	cmd.Flags().StringVar(&server, "server", "", "check the tanks serve at `HOST[:PORT]`; implies --internet")
	cmd.Flags().StringVar(&code, "code", "", "the join `CODE` of the game at ADDRESS (default: ask for it)")
	return cmd
}

// checkResult is one entry of the report. A non-empty remedy marks a failed check.
type checkResult struct{ topic, state, remedy string }

func printCheckResults(out io.Writer, heading string, results []checkResult) {
	const margin, width = 18, 61
	fmt.Fprintln(out, heading)
	for _, f := range results {
		marker, lines := "ok", []string{f.state}
		if f.remedy != "" {
			marker, lines = "!!", append(lines, text.WrapLines(f.remedy, width)...)
		}
		fmt.Fprintf(out, "  %s  %-*s%s\n", marker, margin-6, f.topic, strings.Join(lines, "\n"+strings.Repeat(" ", margin)))
	}
}

func checkNetwork(ctx context.Context, listen string) []checkResult {
	endpoint, err := transport.Config{Version: match.Version, Logger: slog.Default()}.ListenHost(listen)
	if err != nil {
		return []checkResult{{"hosting", "not possible", advice.Explain(err, advice.CommandLine)}}
	}
	defer endpoint.Close()
	port := endpoint.GetLocalAddr().Port()
	results := []checkResult{{topic: "hosting", state: fmt.Sprintf("UDP port %d is free; a firewall must let it in", port)}}
	candidates := endpoint.GatherHostCandidates()
	if len(candidates) == 0 || candidates[0].Addr().IsLoopback() {
		return append(results, checkResult{"address", "only this machine can join",
			"For others to join, connect to a network and do not give --listen a loopback address."})
	}
	for _, addr := range candidates {
		results = append(results, checkResult{topic: "address", state: "tanks join " + netaddr.FormatAddr(addr)})
	}
	return append(results, evaluateDiscovery(discovery.Find(ctx)))
}

func evaluateDiscovery(games []discovery.Game, err error) checkResult {
	switch {
	case errors.Is(err, discovery.ErrNoGames):
		return checkResult{topic: "discovery", state: "no game heard; if one is running, join it by address"}
	case err != nil:
		return checkResult{"discovery", "not possible", advice.Explain(err, advice.CommandLine)}
	}
	return checkResult{topic: "discovery", state: fmt.Sprintf("%d heard; see tanks join --list", len(games))}
}

func checkFiles(paths userdata.Paths) []checkResult {
	_, settingsErr := settings.Load(paths.SettingsFile)
	_, recordsErr := settings.LoadRecords(paths.RecordsFile)
	return []checkResult{
		evaluatePath("settings", paths.SettingsFile, settingsErr),
		evaluatePath("scores", paths.RecordsFile, recordsErr),
		evaluatePath("levels", paths.LevelsDirectory, nil),
		evaluatePath("replays", paths.ReplaysDirectory, checkWritable(paths.ReplaysDirectory)),
	}
}

func evaluatePath(topic, path string, err error) checkResult {
	if err != nil {
		return checkResult{topic, path, strings.TrimPrefix(err.Error(), path+": ")}
	}
	return checkResult{topic: topic, state: path}
}

// checkWritable tests directory, or else its nearest existing ancestor.
func checkWritable(directory string) error {
	file, err := os.CreateTemp(directory, ".doctor")
	if errors.Is(err, os.ErrNotExist) && directory != filepath.Dir(directory) {
		return checkWritable(filepath.Dir(directory))
	} else if err != nil {
		return fmt.Errorf("matches cannot be recorded (%w): mend the folder, or set XDG_DATA_HOME", errors.Unwrap(err))
	}
	file.Close()
	return os.Remove(file.Name())
}
