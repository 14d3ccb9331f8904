package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"tanks/sim/sanitize"
	"tanks/transport/internal/ratelimit"
	"tanks/transport/server/store"
)

// AdminHelp lists the admin commands.
const AdminHelp = `list                        the connected visitors
kick WHO [REASON]           disconnect
mute WHO [TIME] [REASON]    discard their chat
ban WHO [TIME] [REASON]     disconnect and refuse
unmute WHO, unban WHO
bans                        the bans and mutes in force
announce TEXT               show TEXT to everyone

WHO is a name without its spaces, a number from list, a key or an address.
TIME is like 30m, 12h or 7d. Without it, the effect is permanent.
`

// RunAdminCommand runs one line of [AdminHelp] for a client that is not a visitor, and returns its output.
func (s *Server) RunAdminCommand(ctx context.Context, identity Identity, line string) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	return s.runAdminCommand(ctx, identity.getKey(), line)
}

func (s *Server) runAdminCommand(ctx context.Context, key store.Key, line string) (output string, err error) {
	if !s.isAdmin(key) {
		return "", &Error{ErrNotAdmin, string(key)}
	}
	line = sanitize.CleanLine(line, 2*sanitize.MaxChatLength)
	defer func() { s.logger.Info("admin command", "key", key, "command", line, "error", err) }()
	name, arguments, _ := strings.Cut(line, " ")
	who, details, _ := strings.Cut(arguments, " ")
	switch {
	case name == "help" || name == "":
		return AdminHelp, nil
	case name == "list":
		return s.formatVisitors(), nil
	case name == "bans":
		return s.formatSanctions(), nil
	case !slices.Contains([]string{"announce", "kick", "mute", "ban", "unmute", "unban"}, name):
		return "", newArgumentError("unknown command %q; try help", name)
	case arguments == "":
		return "", newArgumentError("%s needs an argument; try help", name)
	case name == "announce":
		return s.broadcastAnnouncement(arguments), nil
	case name == "kick":
		return s.kickVisitors(who, details)
	case name == "mute" || name == "ban":
		return s.imposeSanction(ctx, store.SanctionKind(name), who, details)
	}
	return s.liftSanction(ctx, store.SanctionKind(strings.TrimPrefix(name, "un")), arguments)
}

func formatTable(rows []string) string {
	var output strings.Builder
	table := tabwriter.NewWriter(&output, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(rows, "\n"))
	table.Flush()
	return output.String()
}

func (s *Server) formatVisitors() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	rows := []string{"NUMBER\tNAME\tWHERE\tTIME\tVIA\tADDRESS\tKEY"}
	for _, v := range slices.SortedFunc(maps.Values(s.visitorsByName), func(a, b *Visitor) int { return a.id - b.id }) {
		location := "menu"
		if v.reservation != nil {
			if location = fmt.Sprint("room ", v.reservation.room.id); v.reservation.isSpectator {
				location += ", watching"
			}
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%v\t%s\t%s\t%s", v.id, v.account.Name, location,
			time.Since(v.connectedAt).Round(time.Second), v.transport, v.source.Addr(), cmp.Or(v.profile.Key, "none")))
	}
	return formatTable(rows)
}

func (s *Server) formatSanctions() string {
	rows := []string{"KIND\tNAME\tSUBJECT\tREASON"}
	for _, n := range s.listSanctions() {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", n.Kind, n.Name, n.Subject, describeSanction(n)))
	}
	return formatTable(rows)
}

func (s *Server) broadcastAnnouncement(text string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, v := range s.visitorsByName {
		v.postNotice("Announcement: %s", text)
	}
	return fmt.Sprintf("announced; visitors: %d\n", len(s.visitorsByName))
}

// parseSubject returns the Sanction.Subject for a key or an address, and otherwise "".
func parseSubject(who string) string {
	if fingerprintPattern.MatchString(who) {
		return who
	}
	if addr, err := netip.ParseAddr(who); err == nil {
		return ratelimit.GetSource(addr).String()
	}
	if prefix, err := netip.ParsePrefix(who); err == nil && prefix == ratelimit.GetSource(prefix.Addr()) {
		return prefix.String()
	}
	return ""
}

// parseFoldedName returns "" for a number or an address, which would otherwise match a name such as "lo".
func parseFoldedName(who string) string {
	if adminArgumentPattern.MatchString(who) {
		return ""
	}
	return store.FoldName(who)
}

func (s *Server) findVisitorsLocked(who string) (found []*Visitor) {
	subject, foldedName := parseSubject(who), parseFoldedName(who)
	for name, v := range s.visitorsByName {
		if name == foldedName || strconv.Itoa(v.id) == who || subject != "" && (subject == string(v.profile.Key) || subject == v.source.String()) {
			found = append(found, v)
		}
	}
	return found
}

func (s *Server) kickVisitors(who, reason string) (output string, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, v := range s.findVisitorsLocked(who) {
		v.endVisitLocked(&Error{ErrKicked, reason})
		output += "kicked " + v.account.Name + "\n"
	}
	if output == "" {
		return "", newArgumentError("no connected visitor matches %q; try list", who)
	}
	return output, nil
}

// resolveSubjects returns the key and the address of a connected visitor, or the key of a registered name.
func (s *Server) resolveSubjects(ctx context.Context, who string) (name string, subjects []string, err error) {
	if subject := parseSubject(who); subject != "" {
		return "", []string{subject}, nil
	}
	s.mutex.Lock()
	for _, v := range s.findVisitorsLocked(who) {
		name, subjects = v.account.Name, []string{string(v.profile.Key), v.source.String()}
	}
	s.mutex.Unlock()
	if name != "" {
		return name, slices.DeleteFunc(subjects, func(subject string) bool { return subject == "" }), nil
	}
	player, err := s.store.FindPlayerByName(ctx, who)
	if player.ID == 0 || parseFoldedName(who) == "" {
		return "", nil, cmp.Or(s.reportDatabaseError("find name", err), newArgumentError("no visitor or registered player matches %q; try list", who))
	}
	return player.Name, []string{string(player.Key)}, nil
}

var durationPattern = regexp.MustCompile(`^([1-9]\d{0,3})([smhd])$`)

// cutDuration splits a leading TIME from details. It rejects any other leading number, which
// would otherwise become the reason of a permanent sanction.
func cutDuration(details string) (duration time.Duration, reason string, err error) {
	first, rest, _ := strings.Cut(details, " ")
	if first == "" || first[0] < '0' || first[0] > '9' {
		return 0, details, nil
	}
	parts := durationPattern.FindStringSubmatch(first)
	if parts == nil {
		return 0, "", newArgumentError("%q is not a time like 30m, 12h or 7d", first)
	}
	count, _ := strconv.Atoi(parts[1])
	return time.Duration(count) * map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[parts[2]], rest, nil
}

func (s *Server) imposeSanction(ctx context.Context, kind store.SanctionKind, who, details string) (string, error) {
	duration, reason, err := cutDuration(details)
	if err != nil {
		return "", err
	}
	name, subjects, err := s.resolveSubjects(ctx, who)
	if err != nil {
		return "", err
	}
	if s.isAdmin(store.Key(subjects[0])) {
		return "", newArgumentError("%s is an admin", who)
	}
	var sanctions []store.Sanction
	for _, subject := range subjects {
		n := store.Sanction{Kind: kind, Subject: subject, Name: name, Reason: reason, CreatedAt: time.Now().Unix()}
		if duration != 0 {
			n.ExpiresAt = time.Now().Add(duration).Unix()
		}
		// The address of a visitor may already be under another visitor's sanction.
		outlastsNew := func(old store.Sanction) bool {
			return old.Kind == kind && old.Subject == subject && old.Name != name && (old.ExpiresAt == 0 || n.ExpiresAt != 0 && old.ExpiresAt >= n.ExpiresAt)
		}
		if len(sanctions) == 0 || !slices.ContainsFunc(s.listSanctions(), outlastsNew) {
			sanctions = append(sanctions, n)
		}
	}
	return reportSanctionChange("added", sanctions, s.addSanctions(ctx, sanctions))
}

func (s *Server) liftSanction(ctx context.Context, kind store.SanctionKind, who string) (string, error) {
	_, subjects, _ := s.resolveSubjects(ctx, who) // a guest who has left is found only by Sanction.Name
	sanctions := slices.DeleteFunc(s.listSanctions(), func(n store.Sanction) bool {
		return n.Kind != kind || !slices.Contains(subjects, n.Subject) && (n.Name == "" || store.FoldName(n.Name) != parseFoldedName(who))
	})
	if len(sanctions) == 0 {
		return "", newArgumentError("no %s matches %q; try bans", kind, who)
	}
	return reportSanctionChange("removed", sanctions, s.removeSanctions(ctx, sanctions))
}

func reportSanctionChange(verb string, sanctions []store.Sanction, err error) (output string, _ error) {
	if errors.Is(err, ErrDatabase) {
		return "", &Error{ErrDatabase, "the change is in force, but only until a restart"}
	}
	for _, n := range sanctions {
		output += strings.Join(strings.Fields(fmt.Sprintln(verb, n.Kind, n.Name, n.Subject, describeSanction(n))), " ") + "\n"
	}
	return output, nil
}
