package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/sshd"
	"tanks/tui"
	"tanks/tui/advice"
	"tanks/tui/userdata"
)

type hostFlags struct {
	playerFlags
	setupFlags          setupFlags
	code, sshAddress    string
	isOpen, isDedicated bool
	internet            room.InternetOptions
}

func newHostCommand() *cobra.Command {
	var f hostFlags
	cmd := &cobra.Command{
		Use:   "host",
		Short: "Open a lobby for friends to join",
		Example: `  tanks host                           the lobby shows what friends should type
  tanks host --mode teams --bots 2
  tanks host --internet                ask the router for a public address
  tanks host --server play.example.org works behind any router
  tanks host --ssh :2222               friends need nothing but ssh
  tanks host --dedicated --ssh :2222   keep a game open on a shared server`,
		Args: rejectArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.runHost(cmd) },
	}
	f.registerFlags(cmd)
	f.setupFlags.registerFlags(cmd, "")
	addChoiceFlag(cmd, &f.setupFlags.setup.Sync, "sync", "the `POLICY` for a slow player", "auto", "strict", "optimistic")
	flags := cmd.Flags()
	flags.StringVar(&f.listenAddress, "listen", "", "listen at `ADDR:PORT` (default: every interface, on UDP port 8265 or the next free one)")
	flags.StringVar(&f.code, "code", "", "the join `CODE` (default: three random words, which a dedicated host keeps across restarts)")
	flags.BoolVar(&f.isOpen, "open", false, "let in anyone who can reach this machine, with no code")
	flags.StringVar(&f.sshAddress, "ssh", "", "also take guests by ssh at `ADDR:PORT`, such as :2222")
	flags.BoolVar(&f.internet.IsEnabled, "internet", false, "take players from the internet: ask the router to open the port, and use the server of the settings")
	flags.StringVar(&f.internet.Server, "server", "", "open a room on the tanks serve at `HOST[:PORT]`; implies --internet")
	flags.BoolVar(&f.isDedicated, "dedicated", false, "take no seat and use no terminal: keep the game open, round after round")
	flags.IntVar(&f.setupFlags.setup.AutoStartPlayerCount, "players", 0, "start once `N` people are seated, the host included and bots not")
	return cmd
}

func (f *hostFlags) runHost(cmd *cobra.Command) error {
	hostOptions := room.HostOptions{Code: joincode.Parse(f.code), ServerName: f.name, SSHAddress: f.sshAddress, Internet: f.internet}
	hostOptions.Internet.Password = getServerPassword()
	switch hasCode := cmd.Flags().Changed("code"); {
	case cmd.Flags().Changed("server") && f.internet.Server == "":
		return errors.New("--server is blank: give a machine that runs tanks serve")
	case hasCode && f.isOpen:
		return errors.New("an --open game has no --code: give one or the other")
	case hasCode && hostOptions.Code == "":
		return errors.New("--code is blank: give some words, or --open for a game with no code")
	case !hasCode && !f.isOpen:
		hostOptions.Code = joincode.Generate()
	}
	setup, err := f.setupFlags.buildSetup(cmd)
	if err != nil {
		return err
	}
	if !f.isHeadless && !f.isDedicated {
		return f.runApp(func(app *tui.App) error {
			hostOptions.Internet = hostOptions.Internet.WithDefaultServer(app.Connector.Console.Settings.Server)
			return app.Connector.Host(hostOptions, setup)
		})
	}
	var codeFile *userdata.CodeFile
	defer func() {
		if codeFile != nil {
			codeFile.Close()
		}
	}()
	log := cmd.OutOrStdout()
	if f.isHeadless {
		log = io.Discard // standard output holds only JSON lines
	}
	return f.runHeadless(cmd, func(ctx context.Context, config tui.Config) (*room.Room, error) {
		var options match.Options
		if !f.isDedicated {
			options.Names = config.GetPlayerNames(1)
		} else if !f.isOpen && !cmd.Flags().Changed("code") {
			if codeFile = f.openCodeFile(config.Paths.JoinCodesDirectory, hostOptions.Code); codeFile != nil {
				hostOptions.Code = codeFile.Code
			}
		}
		hostOptions.Internet = hostOptions.Internet.WithDefaultServer(config.Settings.Server)
		r, err := room.HostContext(ctx, config.Network.Room, hostOptions, options, setup)
		if err == nil {
			waitForPublicAddr(ctx, r)
			f.printInvite(cmd.OutOrStdout(), r, codeFile)
		}
		return r, err
	}, newCodePrinter(log))
}

// waitForPublicAddr waits for the router's answer, if the invite depends on it.
func waitForPublicAddr(ctx context.Context, r *room.Room) {
	for range r.Subscribe(ctx) {
		if status := r.GetInvite().Internet; status.Room != 0 || !status.IsPending() {
			return
		}
	}
}

func (f *hostFlags) printInvite(out io.Writer, r *room.Room, codeFile *userdata.CodeFile) {
	invite := r.GetInvite()
	if warning := advice.DescribeInternet(invite.Internet); warning != "" {
		printWarning(warning)
	}
	if f.isHeadless {
		event := listeningEvent{Event: "listening", Address: r.GetLocalAddr().String(), Code: invite.Code, Fingerprint: invite.HostKeyFingerprint}
		event.Room, event.Public, event.IPv6 = invite.Internet.FormatRoomAddress(), invite.Internet.PublicAddr, invite.Internet.IPv6Addr
		if ssh := r.GetSSHAddr(); ssh.IsValid() {
			event.SSH = ssh.String()
		}
		printEvent(out, event)
		return
	}
	fmt.Fprintln(out, "Friends type:", invite.Command)
	if invite.LANCommand != "" {
		fmt.Fprintln(out, "  On the LAN:", invite.LANCommand)
	}
	if invite.IPv6Command != "" {
		fmt.Fprintln(out, "   With IPv6:", invite.IPv6Command)
	}
	if invite.SSHCommand != "" {
		fmt.Fprintln(out, "          or:", invite.SSHCommand)
		fmt.Fprintln(out, "    To watch:", invite.SSHCommand, "-t", sshd.WatchCommand)
	}
	if invite.Code != "" {
		fmt.Fprintln(out, "   Join code:", invite.Code)
	}
	if codeFile != nil {
		fmt.Fprintln(out, "   Code file:", codeFile.Path)
	}
	if invite.SSHCommand != "" {
		fmt.Fprintln(out, "    Host key:", invite.HostKeyFingerprint)
		fmt.Fprintln(out, "             ", advice.HostKeyHint)
	}
	if access := advice.DescribeAccess(invite); access != "" {
		fmt.Fprintln(out, access)
	}
}
