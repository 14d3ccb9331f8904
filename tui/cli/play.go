package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/tui"
	"tanks/tui/controls"
	"tanks/tui/page"
)

func newPlayCommand() *cobra.Command {
	var (
		player       playerFlags
		setupOptions setupFlags
		playerCount  int
	)
	cmd := &cobra.Command{
		Use:   "play",
		Short: "Play a game on this machine",
		Example: `  tanks play                       the campaign
  tanks play --players 2           the campaign, with two at this keyboard
  tanks play --mode ctf --bots 5   capture the flag, three a side
  tanks play --playlist all        a series of every versus mode`,
		Args: rejectArguments,
	}
	player.registerFlags(cmd)
	setupOptions.registerFlags(cmd, " (default: none in co-op, and otherwise enough for four tanks)")
	cmd.Flags().IntVar(&playerCount, "players", 1, "seat `N` people at this keyboard, 1 or 2")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if playerCount < 1 || playerCount > controls.MaxLocalPlayers {
			return fmt.Errorf("--players %d: one keyboard has room for 1 or 2; use tanks host for more, or --bots", playerCount)
		}
		setup, err := setupOptions.buildSetup(cmd)
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("bots") {
			setup.BotCount = page.GetDefaultBotCount(setup.Mode, playerCount)
		}
		if !player.isHeadless {
			return player.runApp(func(app *tui.App) error { return app.StartLocalMatch(setup, playerCount) })
		}
		return player.runHeadless(cmd, func(_ context.Context, config tui.Config) (*room.Room, error) {
			return room.StartLocal(config.LocalRoom, match.Options{Names: config.GetPlayerNames(playerCount), Unthrottled: true}, setup)
		}, nil)
	}
	return cmd
}
