package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/room"
	"tanks/tui"
	"tanks/tui/page/connect"
)

type joinFlags struct {
	playerFlags
	code                    string
	isSpectator, isListOnly bool
}

func newJoinCommand() *cobra.Command {
	var f joinFlags
	cmd := &cobra.Command{
		Use:   "join [ADDRESS]",
		Short: "Join a game, on this network or at an address",
		Example: `  tanks join                                  find the game on this network
  tanks join 192.168.1.20                     ask for the code, and join
  tanks join 4821@play.example.org            join a room on a server
  tanks join @play.example.org                play in a server's public rooms
  tanks join attic.local --watch              take no seat`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New(`join takes one address; give the code as --code red-oak-owl or --code "red oak owl"`)
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.runJoin,
	}
	f.registerFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.listenAddress, "listen", "", "play from `ADDR:PORT` (default: any free UDP port)")
	flags.StringVar(&f.code, "code", "", "the join `CODE`, which other users of this machine can see (default: ask for it)")
	flags.BoolVar(&f.isSpectator, "watch", false, "watch, and take no seat")
	flags.BoolVar(&f.isListOnly, "list", false, "print the games on this network, and join none")
	return cmd
}

func (f *joinFlags) runJoin(cmd *cobra.Command, args []string) error {
	switch {
	case f.isListOnly && len(args) > 0:
		return errors.New("--list looks over the whole network, and takes no address")
	case f.isListOnly:
		return f.printGames(cmd)
	case f.isHeadless && len(args) > 0 && strings.HasPrefix(args[0], "@"):
		return f.joinServerHeadless(cmd, args[0][1:])
	case f.isHeadless:
		return f.runHeadless(cmd, func(ctx context.Context, config tui.Config) (*room.Room, error) {
			r, err := f.joinHeadless(ctx, config, args)
			if err == nil {
				printEvent(cmd.OutOrStdout(), joinedEvent{"joined"})
			}
			return r, err
		}, nil)
	}
	return f.runApp(func(app *tui.App) error {
		joinOptions := connect.JoinOptions{Code: joincode.Parse(f.code), Spectator: f.isSpectator}
		if len(args) == 0 {
			app.Connector.JoinNearby(joinOptions)
		} else {
			app.Connector.JoinAddress(args[0], joinOptions)
		}
		return nil
	})
}

func (f *joinFlags) printGames(cmd *cobra.Command) error {
	games, err := lanFinder{f.listenAddress}.Find(cmd.Context())
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if !f.isHeadless {
		fmt.Fprintln(out, connect.GameTableHeading)
	}
	for _, g := range games {
		if f.isHeadless {
			printEvent(out, gameEvent{"game", g.Name, g.Addrs[0].String(), g.Mode, g.PlayerCount, g.SeatCount, g.Open, g.Playing})
		} else {
			fmt.Fprintln(out, connect.FormatGameRow(g))
		}
	}
	return nil
}

func (f *joinFlags) joinHeadless(ctx context.Context, config tui.Config, args []string) (*room.Room, error) {
	target, err := findTarget(ctx, config, args)
	if err != nil {
		return nil, err
	}
	options := match.Options{Names: config.GetPlayerNames(1), Spectator: f.isSpectator}
	return joinWithCodePrompt(ctx, config.Network.Room, target, joincode.Parse(f.code), options)
}

// joinWithCodePrompt reads the code from standard input if the game requires one and code is empty.
func joinWithCodePrompt(ctx context.Context, config room.Config, target room.Target, code joincode.Code, options match.Options) (*room.Room, error) {
	r, err := room.JoinTarget(ctx, config, target, code, options)
	if errors.Is(err, transport.ErrCodeRequired) {
		if code := readCode(ctx); code != "" {
			return room.JoinTarget(ctx, config, target, code, options)
		}
	}
	return r, err
}

// findTarget resolves args[0], or else returns the only game on the LAN.
func findTarget(ctx context.Context, config tui.Config, args []string) (room.Target, error) {
	if len(args) > 0 {
		return room.ResolveTarget(ctx, config.Network.Room, args[0])
	}
	games, err := config.Network.Finder.Find(ctx)
	if err != nil {
		return room.Target{}, err
	}
	if len(games) > 1 {
		var names []string
		for _, g := range games {
			names = append(names, fmt.Sprintf("%s (%s)", netaddr.FormatAddr(g.Addrs[0]), g.Name))
		}
		return room.Target{}, fmt.Errorf("there are %d games on this network; give the address of one: %s", len(games), strings.Join(names, ", "))
	}
	return room.Target{Addrs: games[0].Addrs}, nil
}

// readCode reads one line from standard input. It has no timeout on a terminal, and
// otherwise returns "" after pipeTimeout.
func readCode(ctx context.Context) joincode.Code {
	const pipeTimeout, maxLineBytes = 2 * time.Second, 1024
	var timeout <-chan time.Time
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprint(os.Stderr, "Join code: ")
	} else {
		timeout = time.After(pipeTimeout)
	}
	input := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(io.LimitReader(os.Stdin, maxLineBytes)).ReadString('\n')
		input <- line
	}()
	select {
	case line := <-input:
		return joincode.Parse(line)
	case <-timeout:
	case <-ctx.Done():
	}
	return ""
}
