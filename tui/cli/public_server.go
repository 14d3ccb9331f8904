package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/netaddr/netif"
	"tanks/transport/room"
	"tanks/transport/server"
	"tanks/transport/server/store"
	"tanks/transport/sshd"
	"tanks/tui"
	"tanks/tui/advice"
	"tanks/tui/userdata"
)

// spareSSHSessions leaves space for admin commands, and for telling a visitor that the server is full.
const spareSSHSessions = 64

// publicServer is the public rooms of `tanks serve`, with their two transports.
type publicServer struct {
	*server.Server
	config                     server.Config
	dataDirectory, hostKeyPath string
	hostKey                    ssh.Signer
	logger                     *slog.Logger
	endpoint                   *transport.Endpoint
	ssh                        *sshd.Server // nil without --ssh
	invite                     room.Invite
}

// openPublicServer reads the configuration and the stored state, and opens no port.
func (f *serveFlags) openPublicServer(logger *slog.Logger) (_ *publicServer, err error) {
	// By default the key is that of `host --ssh`, so that a change of command alarms no visitor.
	paths := userdata.GetUserPaths()
	s := &publicServer{logger: logger, dataDirectory: paths.ServerDirectory, hostKeyPath: paths.HostKeyFile}
	if f.dataDirectory != "" {
		s.dataDirectory, s.hostKeyPath = f.dataDirectory, filepath.Join(f.dataDirectory, filepath.Base(paths.HostKeyFile))
	}
	if s.config, err = server.LoadConfig(f.configPath); err != nil {
		return nil, err
	}
	if s.hostKey, err = sshd.LoadHostKey(s.hostKeyPath); err != nil {
		return nil, err
	}
	s.config.UsesKernelTimer = true
	s.Server, err = server.Open(s.config, s.dataDirectory, logger)
	return s, err
}

// openTransports serves installed players on conn, which is bound to udpAddr, and SSH visitors at sshAddress unless it is empty.
func (s *publicServer) openTransports(conn net.PacketConn, udpAddr netip.AddrPort, sshAddress string) (err error) {
	logger := server.NewWarningLogger(s.logger)
	if s.endpoint, err = (transport.Config{Version: match.Version, IsHub: true, Logger: logger}).NewEndpoint(conn); err != nil {
		return err
	}
	go s.ServeEndpoint(s.endpoint, s.hostKey)
	getHost := func(bound netip.AddrPort) string {
		return cmp.Or(s.config.Hostname, netaddr.GatherHostCandidates(bound, netif.ListAddresses)[0].Addr().Unmap().String())
	}
	s.invite.Command = room.Server{Name: net.JoinHostPort(getHost(udpAddr), fmt.Sprint(udpAddr.Port()))}.FormatPublicJoinCommand()
	if sshAddress != "" {
		s.ssh, err = sshd.Listen(sshAddress, sshd.Config{
			Code: s.config.AccessCode, HostKeyFile: s.hostKeyPath, MaxSessions: s.config.MaxVisitors + spareSSHSessions, Logger: logger,
			Handler: s.serveVisitor, CommandHandler: s.runAdminCommand,
			FormatError: func(err error) string { return advice.Explain(err, advice.SSH) },
		})
		if err != nil {
			return err
		}
		addr := s.ssh.GetLocalAddr()
		s.invite.SSHCommand = strings.Replace(fmt.Sprintf("ssh -p %d %s", addr.Port(), getHost(addr)), " -p 22 ", " ", 1)
	}
	s.invite.HostKeyFingerprint = ssh.FingerprintSHA256(s.hostKey.PublicKey())
	s.SetInvite(s.invite)
	return nil
}

func getIdentity(session sshd.Session) server.Identity {
	return server.Identity{Transport: server.TransportSSH, Name: session.Name, PublicKey: session.PublicKey, Addr: session.RemoteAddr}
}

func (s *publicServer) serveVisitor(ctx context.Context, session sshd.Session) error {
	visitor, err := s.Connect(ctx, getIdentity(session))
	if err != nil {
		return err
	}
	defer visitor.Close()
	var hint string
	if session.DelaysKeys && visitor.MarkHintSeen(ctx, store.KeyDelayHint) {
		hint = advice.KeyDelayHint
	}
	return tui.ServeVisitor(ctx, session, visitor, hint)
}

func (s *publicServer) runAdminCommand(ctx context.Context, session sshd.Session, line string) (string, error) {
	return s.RunAdminCommand(ctx, getIdentity(session), line)
}

// closeTransports ends the visits first, so that both transports deliver the reason.
func (s *publicServer) closeTransports() {
	s.Close()
	if s.ssh != nil {
		s.ssh.Close()
	}
	if s.endpoint != nil {
		s.endpoint.Close()
	}
}

func (s *publicServer) printInvite(out io.Writer) {
	fmt.Fprintln(out, "Players type:", cmp.Or(s.invite.SSHCommand, s.invite.Command))
	if s.invite.SSHCommand != "" {
		fmt.Fprintln(out, "          or:", s.invite.Command)
	}
	fmt.Fprintln(out, "    Host key:", s.invite.HostKeyFingerprint)
	fmt.Fprintln(out, "        Data:", s.dataDirectory)
}

// newServerDialer returns a dialer that pins each server's key on first use.
func (f *playerFlags) newServerDialer(paths userdata.Paths, config room.Config) tui.ServerDialer {
	return func(ctx context.Context, address, name string, accessCode joincode.Code) (server.Lobby, error) {
		target, err := room.ResolveServer(ctx, config, address)
		if err != nil {
			return nil, err
		}
		secret, err := paths.LoadSecret()
		if err != nil {
			return nil, fmt.Errorf("cannot load your identity: %w", err)
		}
		checkKey := func(key store.Key) error {
			pinned, path, err := paths.PinServerKey(target.Name, string(key))
			if err != nil {
				return fmt.Errorf("cannot pin the server's key: %w", err)
			}
			if store.Key(pinned) != key {
				return &server.KeyChangedError{Pinned: store.Key(pinned), Presented: key, Path: path}
			}
			return nil
		}
		client, err := server.Dial(ctx, target, server.ClientConfig{
			Name: name, ReplacesName: f.name != "", AccessCode: accessCode, Secret: secret, CheckServerKey: checkKey, Room: config,
		})
		if err != nil {
			return nil, err
		}
		return client, nil
	}
}

// joinServerHeadless lets a bot play in any battle of the server at address.
func (f *joinFlags) joinServerHeadless(cmd *cobra.Command, address string) error {
	var lobby server.Lobby
	err := f.runHeadless(cmd, func(ctx context.Context, config tui.Config) (_ *room.Room, err error) {
		name := config.GetPlayerNames(1)[0]
		lobby, err = config.DialServer(ctx, address, name, joincode.Parse(f.code))
		if errors.Is(err, transport.ErrCodeRequired) {
			if code := readCode(ctx); code != "" {
				lobby, err = config.DialServer(ctx, address, name, code)
			}
		}
		if err != nil {
			return nil, err
		}
		r, err := lobby.EnterRoom(ctx, server.RoomRequest{Spectator: f.isSpectator}, match.Options{})
		if err == nil {
			printEvent(cmd.OutOrStdout(), joinedEvent{"joined"})
		}
		return r, err
	}, nil)
	if lobby == nil {
		return err
	}
	defer lobby.Close()
	return cmp.Or(err, context.Cause(lobby.GetContext()))
}
