package match

import (
	"errors"
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
	"tanks/transport/memnet"
)

func createAccountOptions(account, name string) Options {
	return Options{Names: []string{name}, Secret: Secret{}.Derive([]byte(account))}
}

func (p *simPeer) getRestartOptions() Options {
	return Options{Names: p.options.Names, Spectator: p.options.Spectator, Secret: p.options.Secret}
}

func (l *simCluster) joinAndWait(bootstrap *simPeer, options Options) *simPeer {
	l.Helper()
	p := l.startGuest(bootstrap, options)
	l.waitUntil("admission or refusal", 4*time.Second, func() bool { return p.isSeated() || p.err != nil })
	l.RunFor(300 * ms)
	return p
}

func (p *simPeer) expectSeat(expectedSeat sim.Seat, expectedName string) {
	p.cluster.Helper()
	if p.err != nil || !p.isSeated() || p.getSeat() != expectedSeat || p.state.Seats[expectedSeat].Name != expectedName {
		p.cluster.Fatalf("seats are %v of %q (%v), expected seat %d named %q", p.buildView().LocalSeats, p.state.getSeatNames(), p.err, expectedSeat, expectedName)
	}
}

func TestRestartRestoresSuffixedNameAndSeat(t *testing.T) {
	for _, account := range []string{"first", "second"} {
		l := newSimCluster(t, 1, lan)
		host := l.startHost(createAccountOptions("first", "pi"), Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 2})
		options := createAccountOptions(account, "pi")
		l.killPeer(l.joinAndWait(host, options))
		restarted := l.joinAndWait(host, options)
		restarted.expectSeat(1, "pi-2")
		restarted.beginLeave()
		l.RunFor(time.Second)
		l.joinAndWait(host, options).expectSeat(1, "pi-2")
	}
}

func TestOtherPlayersNeverTakeAnAbsentPlayersSeat(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(2, lockstep.Auto)
	l.SuspendMachine(p[1].self, 8*time.Second)
	l.RunFor(2 * time.Second)
	l.joinAndWait(p[0], createAccountOptions("stranger", "p1")).expectSeat(2, "p1-2")
	l.joinAndWait(p[0], Options{Names: []string{"sibling"}, Secret: p[1].options.Secret}).expectSeat(3, "sibling")
	sameName := p[1].getRestartOptions()
	sameName.RunningPeers = []transport.Fingerprint{toFingerprint(p[1].self)}
	l.joinAndWait(p[0], sameName).expectSeat(4, "p1-3")
	l.RunFor(8 * time.Second)
	p[1].expectSeat(1, "p1")
}

func TestRestartRestoresLeadership(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(3, lockstep.Auto)
	l.killPeer(p[0])
	l.RunFor(7 * time.Second)
	if otherAccount := l.joinAndWait(p[1], createAccountOptions("stranger", "p0")); otherAccount.buildView().LeaderName != "p1" {
		t.Errorf("leader is %q, expected p1", otherAccount.buildView().LeaderName)
	}
	if restarted := l.joinAndWait(p[1], p[0].getRestartOptions()); !restarted.buildView().IsLeader {
		t.Errorf("leader is %q, expected the restarted p0", restarted.buildView().LeaderName)
	}
}

func TestKickBansTheAccountButNotItsOtherPlayers(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	host := l.startHost(createAccountOptions("shared", "host"), Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 2})
	sibling := l.joinAndWait(host, createAccountOptions("shared", "pi"))
	l.joinAndWait(host, createAccountOptions("shared", "alias")).beginLeave()
	target := l.joinAndWait(host, createAccountOptions("shared", "pi"))
	l.runCommand(host, command{Kind: commandKick, Peer: target.self})
	for _, name := range []string{"pi", "pi-2", "alias", "host", "other"} {
		if rerun := l.joinAndWait(sibling, createAccountOptions("shared", name)); !errors.Is(rerun.err, ErrKicked) {
			t.Errorf("rerun as %q returned %v, expected ErrKicked", name, rerun.err)
		}
	}
	host.expectSeat(0, "host")
	l.joinAndWait(host, createAccountOptions("stranger", "pi-2")).expectSeat(4, "pi-2-2") // the kicked player's score is not inherited
	l.killPeer(sibling)
	l.joinAndWait(host, createAccountOptions("shared", "pi")).expectSeat(1, "pi")
}

func TestConnectedMemberCannotFakeAKick(t *testing.T) {
	p := newSimCluster(t, 1, lan).joinPlayers(3, Setup{})
	if p[1].handleJoinMessage(transport.Peer{Fingerprint: toFingerprint(p[2].self)}, directMessage{Kicked: true}); p[1].err != nil {
		t.Errorf("error is %v, expected none", p[1].err)
	}
}

func TestIdentityDiffersBetweenMatches(t *testing.T) {
	options := createAccountOptions("p", "p")
	first, second := newHost(toFingerprint(1), options, Setup{}), newHost(toFingerprint(2), options, Setup{})
	if first.state.Members[0].Identity == second.state.Members[0].Identity {
		t.Errorf("both matches see identity %x", first.state.Members[0].Identity)
	}
}

func TestAdmissionRequiresAFreshSignatureByTheIdentity(t *testing.T) {
	host, victim := newHost(toFingerprint(1), newNamedOptions("host"), Setup{}), createAccountOptions("victim", "victim")
	staleRequest := victim.signJoinRequest(toFingerprint(2), 0, host.state.getJoinChallenge())
	host.state.admitMember(victim.signJoinRequest(toFingerprint(3), 0, host.state.getJoinChallenge()))
	staleRequest.Replaces = 3
	requests := map[string]joinRequest{"replayed": staleRequest}
	for name, tamper := range map[string]func(*joinRequest){
		"other fingerprint": func(j *joinRequest) { j.Address.Fingerprint = toFingerprint(5) },
		"extra names":       func(j *joinRequest) { j.Names = []string{"a", "b", "c"} },
		"copied identity":   func(j *joinRequest) { j.Proof.Identity, j.Replaces = host.state.findMember(3).Identity, 3 },
		"other's seat":      func(j *joinRequest) { j.Replaces = 3 },
	} {
		request := new(createAccountOptions("stranger", "victim")).signJoinRequest(toFingerprint(4), 0, host.state.getJoinChallenge())
		tamper(&request)
		requests[name] = request
	}
	requests["other match"] = victim.signJoinRequest(toFingerprint(4), 0, joinChallenge{MatchID: 9})
	requests["no name"] = new(Options).signJoinRequest(toFingerprint(4), 0, host.state.getJoinChallenge())
	for name, request := range requests {
		if host.state.admitMember(request); !slices.Equal(host.state.getJoinChallenge().MemberIDs, []lockstep.PeerID{1, 3}) {
			t.Fatalf("%s: members are %v, expected [1 3]", name, host.state.getJoinChallenge().MemberIDs)
		}
	}
}

func TestPeerRejectsAdmissionWithExtraNames(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	host := l.startHost(newNamedOptions("host"), Setup{})
	forged := Options{Names: []string{"a", "b", "c"}}
	l.runCommand(host, command{Kind: commandAdmit, Join: new(forged.signJoinRequest(toFingerprint(l.lastPeerID+1), 0, host.state.getJoinChallenge()))})
	victim := l.startGuest(host, newNamedOptions("victim"))
	victim.challenge = new(host.state.getJoinChallenge()) // as if the forgery overtook its signed request
	l.RunFor(time.Second)
	if !errors.Is(victim.err, ErrForgedAdmission) || len(victim.buildView().LocalSeats) > 0 {
		t.Errorf("error is %v with seats %v, expected ErrForgedAdmission and none", victim.err, victim.buildView().LocalSeats)
	}
}

func TestChangedCodeIsRequiredAtEveryMember(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		host, guest, target := n.startHost("a", Setup{}), n.mustJoin(2, 1, "b"), n.mustJoin(3, 1, "c")
		time.Sleep(time.Second)
		host.Kick(target.GetView().Seats[2].Peer, true)
		time.Sleep(time.Second)
		newCode := host.GetView().Code
		if newCode == testCode || guest.GetView().Code != newCode || target.GetView().Code != testCode || !errors.Is(target.Err(), ErrKicked) {
			n.Fatalf("host has %q, guest %q and the kicked peer %q (%v)", newCode, guest.GetView().Code, target.GetView().Code, target.Err())
		}
		for bootstrap := 1; bootstrap <= 2; bootstrap++ {
			if _, err := n.tryJoin(4, bootstrap, "d", testCode); !errors.Is(err, transport.ErrWrongCode) {
				n.Errorf("the old code at member %d returned %v", bootstrap, err)
			}
		}
		for _, route := range [][2]int{{4, 2}, {5, 4}} { // the second enters through the first
			if _, err := n.tryJoin(route[0], route[1], getMachineAddress(route[0]), newCode); err != nil {
				n.Fatalf("the new code at member %d returned %v", route[1], err)
			}
			time.Sleep(time.Second)
		}
	})
}

func TestLeaderReplacesACodeWhoseOwnerFailed(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(3, Setup{})
	for _, peer := range p {
		peer.setInitialCode(testCode)
	}
	p[0].submitCommand(command{Kind: commandKick, Enabled: true})
	l.waitUntil("the code change", time.Second, func() bool { return p[0].code.current != testCode })
	l.killPeer(p[0])
	l.waitUntil("a shared new code", 15*time.Second, func() bool { return p[1].code.current != testCode && p[1].code.current == p[2].code.current })
}

func TestDedicatedHostResetsKicksAndCodeAfterTheLastVisitor(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	server := l.startHost(Options{}, Setup{})
	leader, target := l.joinAndWait(server, newNamedOptions("leader")), l.joinAndWait(server, newNamedOptions("target"))
	server.setInitialCode(testCode)
	leader.setInitialCode(testCode)
	l.runCommand(leader, command{Kind: commandKick, Peer: target.self, Enabled: true})
	if rerun := l.joinAndWait(server, target.getRestartOptions()); !errors.Is(rerun.err, ErrKicked) || server.buildView().Code == testCode {
		t.Fatalf("the rerun returned %v, and the code is %q", rerun.err, server.buildView().Code)
	}
	leader.beginLeave()
	l.RunFor(time.Second)
	l.joinAndWait(server, target.getRestartOptions()).expectSeat(0, "target")
	if actual := server.buildView().Code; actual != testCode {
		t.Errorf("code is %q, expected %q", actual, testCode)
	}
}

func TestPartitionLongerThanAbsenceTimeoutMerges(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		host, guest := n.startHost("a", Setup{}), n.mustJoin(2, 1, "b")
		time.Sleep(time.Second)
		n.SetLink(memnet.Link{RoundTrip: 0, Loss: 1})
		time.Sleep(10*time.Minute + 10*time.Second)
		if peers := host.GetView().Peers; len(peers) != 1 {
			n.Fatalf("the host still lists %+v", peers)
		}
		n.SetLink(memnet.Link{RoundTrip: 0})
		time.Sleep(5 * time.Second)
		n.assertFullMesh(host, guest)
		if v := guest.GetView(); v.IsSequencer || len(v.LocalSeats) != 1 || v.Seats[v.LocalSeats[0]].Name != "b" {
			n.Errorf("the guest returned as %+v", v)
		}
	})
}

func TestRaceForTheLastSeatIsRefusedBeforeASnapshot(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	host := l.startHost(Options{Names: []string{"a", "b", "c", "d", "e", "f", "g"}}, Setup{})
	first, second := l.startGuest(host, newNamedOptions("first")), l.startGuest(host, newNamedOptions("second"))
	l.RunFor(time.Second)
	if !first.isSeated() || !errors.Is(second.err, ErrFull) || len(second.state.Members) > 0 {
		t.Errorf("the second returned %v with %d members, expected ErrFull and no state", second.err, len(second.state.Members))
	}
}
