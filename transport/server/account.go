package server

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tanks/sim/sanitize"
	"tanks/transport/server/store"
)

const (
	maxSettingsSize   = 4 << 10
	leaderboardLength = 100
	pastRoundCount    = 5
)

var (
	// adminArgumentPattern matches the names that an admin command would read as a visitor number or an address.
	adminArgumentPattern = regexp.MustCompile(`^([\d.]*|.*:.*:.*)$`)
	// botNamePattern matches folded names, in which 0 and 1 are o and l.
	botNamePattern = regexp.MustCompile(`^bot-[ol\d]+$`)
	reservedNames  = []string{"", "admin", "announcement", "server", "the server"}
)

// isReservedName reports whether name could pass for a bot, the server or an argument of an admin command.
func isReservedName(name string) bool {
	folded := store.FoldName(name)
	return adminArgumentPattern.MatchString(strings.ReplaceAll(name, " ", "")) || botNamePattern.MatchString(folded) ||
		slices.ContainsFunc(reservedNames, func(reserved string) bool { return store.FoldName(reserved) == folded })
}

// loadAccount sets v.account and v.profile.Guest, and registers a new key. If the database fails,
// the visitor plays as a guest. The caller holds nameMutex.
func (s *Server) loadAccount(ctx context.Context, v *Visitor, requestedName string) error {
	var account store.Player
	var err error
	if v.profile.Key == "" {
		v.profile.Guest = GuestWithoutKey
	} else if account, err = s.store.FindPlayerByKey(ctx, v.profile.Key); s.reportDatabaseError("find player", err) != nil {
		v.profile.Guest = GuestDatabaseFailed
	}
	v.registeredAt = account.CreatedAt
	s.mutex.Lock()
	ban, isBanned := s.findSanctionLocked(store.Ban, v)
	other := s.visitorsByName[store.FoldName(account.Name)]
	s.mutex.Unlock()
	switch {
	case isBanned:
		return &Error{ErrBanned, describeSanction(ban)}
	case account.ID != 0 && other == nil:
		v.account = account
		return nil
	case account.ID != 0:
		v.profile.Guest, v.account.Settings = GuestKeyInUse, account.Settings // one account must not play against itself
	}
	v.account.Name = s.chooseName(ctx, requestedName)
	if v.profile.Guest == 0 {
		v.registeredAt = time.Now().Unix()
		v.account.Key, v.account.CreatedAt = v.profile.Key, v.registeredAt
		if v.account.ID, err = s.store.SavePlayer(ctx, v.account); s.reportWrite("register player", err) != nil {
			v.profile.Guest = GuestDatabaseFailed
		}
	}
	return nil
}

// chooseName returns requested, with a numeric suffix if it is not available.
func (s *Server) chooseName(ctx context.Context, requested string) string {
	name := sanitize.CleanLine(requested, sanitize.MaxNameLength)
	if slices.ContainsFunc(store.ListAliases(name), isReservedName) {
		name = "guest"
	}
	// The range of the random suffix grows, so that a common name costs few queries.
	for candidate, suffixCount := name, 8; ; suffixCount = min(4*suffixCount, 1e9) {
		err := s.checkNameAvailable(ctx, candidate, nil)
		if err == nil || errors.Is(err, ErrDatabase) && suffixCount == 1e9 { // a name that long is not likely to be registered
			return candidate
		}
		suffix := "-" + strconv.Itoa(2+rand.IntN(suffixCount))
		candidate = sanitize.CleanLine(name, sanitize.MaxNameLength-len(suffix)) + suffix
	}
}

// checkNameAvailable ignores the name of claimant, which may be nil.
func (s *Server) checkNameAvailable(ctx context.Context, name string, claimant *Visitor) error {
	for _, alias := range store.ListAliases(name) {
		s.mutex.Lock()
		holder := s.visitorsByName[store.FoldName(alias)]
		s.mutex.Unlock()
		if holder != nil && holder == claimant {
			continue
		}
		if holder != nil || isReservedName(alias) {
			return &Error{ErrNameTaken, name}
		}
		owner, err := s.store.FindPlayerByName(ctx, alias)
		if owner.ID != 0 {
			return &Error{ErrNameTaken, name}
		}
		if err != nil {
			return s.reportDatabaseError("find name", err)
		}
	}
	return nil
}

func (v *Visitor) Call(ctx context.Context, request Request) (response Response, err error) {
	if err := cmp.Or(v.limiter.Wait(ctx), context.Cause(v.ctx)); err != nil {
		return response, err
	}
	if request.Kind != RequestStatus { // which screens repeat by themselves
		v.isActive.Store(true)
	}
	// A write continues if the visitor disconnects.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
	defer cancel()
	s := v.server
	switch request.Kind {
	case RequestStatus:
		response.Status = s.getStatus()
	case RequestLeaderboard:
		if response.Leaders, err = s.store.ListLeaders(ctx, leaderboardLength); err != nil {
			return response, s.reportDatabaseError("list leaders", err)
		}
		fallthrough
	case RequestStatistics:
		response.Statistics, err = v.loadStatistics(ctx)
	case RequestRename:
		response.Text = sanitize.CleanLine(request.Text, sanitize.MaxNameLength)
		err = v.updateAccount(ctx, func(account *store.Player) { account.Name = response.Text })
	case RequestSaveSettings:
		if len(request.Text) > maxSettingsSize {
			return response, newArgumentError("settings size %d exceeds %d bytes", len(request.Text), maxSettingsSize)
		}
		err = v.updateAccount(ctx, func(account *store.Player) { account.Settings = request.Text })
	case RequestAdminCommand:
		response.Text, err = s.runAdminCommand(ctx, v.profile.Key, request.Text)
	default:
		err = newArgumentError("unknown request kind %d", request.Kind)
	}
	return response, err
}

func (v *Visitor) loadStatistics(ctx context.Context) (statistics Statistics, err error) {
	if v.playerID == 0 {
		return statistics, nil
	}
	var totalsErr, roundsErr, campaignsErr error
	database := v.server.store
	statistics.Totals, totalsErr = database.GetTotals(ctx, v.playerID)
	statistics.PastRounds, roundsErr = database.ListPastRounds(ctx, v.playerID, pastRoundCount)
	statistics.Campaigns, campaignsErr = database.ListCampaigns(ctx, v.playerID)
	return statistics, v.server.reportDatabaseError("load statistics", cmp.Or(totalsErr, roundsErr, campaignsErr))
}

// MarkHintSeen reports whether the visitor's account has not seen hint before, and stores that
// it has now. For a guest it is true once per visit.
func (v *Visitor) MarkHintSeen(ctx context.Context, hint store.Hints) (isNew bool) {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	v.updateAccount(ctx, func(account *store.Player) { // on failure, the hint is repeated at the next visit
		isNew = account.SeenHints&hint == 0
		account.SeenHints |= hint
	})
	return isNew
}

// updateAccount applies change to the database and then to v, or to neither.
func (v *Visitor) updateAccount(ctx context.Context, change func(*store.Player)) error {
	s := v.server
	s.nameMutex.Lock()
	defer s.nameMutex.Unlock()
	s.mutex.Lock()
	before, isInRoom := v.account, v.reservation != nil
	s.mutex.Unlock()
	after := before
	if change(&after); after == before {
		return nil
	}
	if after.Name != before.Name {
		if isInRoom { // the room would keep the old name, which another visitor could then take
			return newArgumentError("a name cannot change inside a room")
		}
		if err := s.checkNameAvailable(ctx, after.Name, v); err != nil {
			return err
		}
	}
	if after.ID != 0 {
		if _, err := s.store.SavePlayer(ctx, after); s.reportWrite("save player", err) != nil {
			return ErrDatabase
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if v.ctx.Err() == nil {
		if v.reservation != nil && after.Name != before.Name { // it entered during the write
			v.reservation.endReservationLocked()
		}
		delete(s.visitorsByName, store.FoldName(before.Name))
		v.account, s.visitorsByName[store.FoldName(after.Name)] = after, v
	}
	return nil
}
