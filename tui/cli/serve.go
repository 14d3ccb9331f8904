package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/netutil"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tanks/transport"
	"tanks/transport/netaddr"
	"tanks/transport/relay"
	"tanks/transport/server"
	"tanks/tui/advice"
)

type serveFlags struct {
	listenAddress, passwordPath string
	sshAddress, metricsAddress  string
	configPath, dataDirectory   string
	isHeadless                  bool
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a server: public rooms, and a relay for play across the internet",
		Long: `Run a server.

It is always a relay, through which friends play across the internet, and which stores nothing.
With --ssh, --config or --data it also runs public rooms, with accounts and ratings.`,
		Example: `  tanks serve                             on a machine with a public address
  tanks serve --ssh :2222                 anyone with ssh can play
  tanks serve --password-file password    only those who know it may open rooms`,
		Args: rejectArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.runServe(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listenAddress, "listen", "", fmt.Sprintf("listen at `ADDR:PORT` (default: every interface, on UDP port %d)", relay.DefaultPort))
	flags.StringVar(&f.passwordPath, "password-file", "", "let only those who know the password in `FILE` open rooms (default: $"+advice.PasswordVariable+", or none)")
	flags.StringVar(&f.sshAddress, "ssh", "", "take visitors by ssh at `ADDR:PORT`, such as :2222")
	flags.StringVar(&f.configPath, "config", "", "read the name, rooms, limits and admins from this TOML `FILE`")
	flags.StringVar(&f.dataDirectory, "data", "", "keep the database, the replays and the host key in this `DIRECTORY` (default: with your other data)")
	for _, name := range []string{"password-file", "config", "data"} {
		cmd.RegisterFlagCompletionFunc(name, completePaths)
	}
	flags.StringVar(&f.metricsAddress, "metrics", "", "serve /metrics and /healthz over HTTP at `ADDR:PORT`, such as 127.0.0.1:9266")
	flags.BoolVar(&f.isHeadless, "headless", false, "print JSON lines")
	return cmd
}

func (f *serveFlags) runServe(cmd *cobra.Command) error {
	password, err := f.loadPassword()
	if err != nil {
		return err
	}
	ctx, stop := newSignalContext(cmd.Context())
	defer stop()
	var public *publicServer
	var rooms *server.Server
	if f.sshAddress != "" || f.configPath != "" || f.dataDirectory != "" {
		logger := slog.Default()
		if !cmd.Flags().Changed("log") {
			signal.Ignore(syscall.SIGPIPE) // losing the log's reader must not end the matches
			queue := newLogQueue(cmd.ErrOrStderr())
			defer queue.flushRecords()
			logger = slog.New(slog.NewTextHandler(queue, nil))
		}
		if public, err = f.openPublicServer(logger); err != nil {
			return err
		}
		rooms = public.Server
		defer rooms.Close()
	}
	conn, addr, err := transport.ListenUDP(f.listenAddress, relay.DefaultPort)
	if err != nil {
		return err
	}
	service := relay.NewService(conn, relay.ServerConfig{PasswordKey: relay.DerivePasswordKey(password), Logger: slog.Default()})
	defer service.Close()
	go service.Serve()
	event := serverListeningEvent{Event: "listening", Address: addr.String()}
	if f.metricsAddress != "" {
		listener, err := serveMetrics(f.metricsAddress, server.NewMetricsHandler(rooms, service.GetStats))
		if err != nil {
			return err
		}
		defer listener.Close()
		event.Metrics = listener.Addr().String()
	}
	if public != nil {
		defer public.closeTransports()
		if err := public.openTransports(service.OpenFallbackConn(), addr, f.sshAddress); err != nil {
			return err
		}
		if event.Fingerprint = public.invite.HostKeyFingerprint; public.ssh != nil {
			event.SSH = public.ssh.GetLocalAddr()
		}
	}
	if out := cmd.OutOrStdout(); f.isHeadless {
		printEvent(out, event)
	} else if printRelayInvite(out, addr, password != ""); public != nil {
		public.printInvite(out)
	}
	<-ctx.Done()
	return nil
}

// serveMetrics serves mux until the returned listener is closed. On loopback it adds Go's profiles.
func serveMetrics(address string, mux *http.ServeMux) (net.Listener, error) {
	const defaultPort, timeout = 9266, 2 * time.Minute
	addr, err := netaddr.ParseListenAddr(address, defaultPort)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(addr))
	if err != nil {
		return nil, fmt.Errorf("cannot use --metrics: %w", err)
	}
	if addr.Addr().IsLoopback() {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	}
	httpServer := &http.Server{Handler: mux, ReadTimeout: timeout, WriteTimeout: timeout}
	go httpServer.Serve(netutil.LimitListener(listener, 32))
	return listener, nil
}

func (f *serveFlags) loadPassword() (string, error) {
	if f.passwordPath == "" {
		return getServerPassword(), nil
	}
	data, err := os.ReadFile(f.passwordPath)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // invalid UTF-16 is replaced
	password := strings.TrimSpace(string(data))
	if err == nil && password == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return "", fmt.Errorf("cannot use --password-file %s: %w", f.passwordPath, err)
	}
	return password, nil
}

func printRelayInvite(out io.Writer, addr netip.AddrPort, hasPassword bool) {
	name, access := "THIS-MACHINE", "Anyone may open a room. To limit that, give --password-file."
	if addr.Port() != relay.DefaultPort {
		name += fmt.Sprint(":", addr.Port())
	}
	if hasPassword {
		access = "Opening a room takes the password; joining one does not."
	}
	fmt.Fprintf(out, "Listening on UDP %s. A firewall must let that port in.\nHosts type: tanks host --server %s\n%s\n", addr, name, access)
}
