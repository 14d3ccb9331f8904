package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tanks/transport/memnet"
)

const (
	labServerIP = "203.0.113.1"
	// labFrameCount leaves time for a fault at faultDelay, and for the recovery.
	labFrameCount = 360
	faultDelay    = 2 * time.Second
)

// natLab runs real processes behind simulated NATs, at a round trip of 60 ms.
type natLab struct {
	*testing.B
	network *memnet.Network
	server  *labProcess
	room    string
	players []*labProcess
}

type labEvent struct {
	Event, Room, Hash, Name, Path string
	LongestStallMS                float64 `json:"longest_stall_ms"`
	LongestPauseMS                float64 `json:"longest_pause_ms"`
	printedAt                     time.Time
}

type labProcess struct {
	cmd       *exec.Cmd
	conn      *memnet.Conn
	router    *memnet.Router
	startedAt time.Time
	output    chan labEvent
	events    []labEvent
}

func (l *natLab) startProcess(conn *memnet.Conn, args ...string) *labProcess {
	args = append(args, "--headless", "--listen", fmt.Sprint(":", conn.GetAddr().Port()))
	p := &labProcess{cmd: tanks.newCommand(l.B, args...), conn: conn, output: make(chan labEvent, 1024)}
	stdout, _ := p.cmd.StdoutPipe() // Stdout is not set, and the process has not started
	p.cmd.Stderr = os.Stderr
	startOnMemnet(l.B, p.cmd, conn)
	p.startedAt = time.Now()
	go func() {
		defer close(p.output)
		for decoder := json.NewDecoder(stdout); ; {
			var e labEvent
			if decoder.Decode(&e) != nil {
				return
			}
			e.printedAt = time.Now()
			p.output <- e
		}
	}()
	return p
}

// waitForEvent returns the first event of kind that p has printed.
func (l *natLab) waitForEvent(p *labProcess, kind string) labEvent {
	defer time.AfterFunc(time.Minute, func() { p.cmd.Process.Kill() }).Stop()
	for {
		if index := slices.IndexFunc(p.events, func(e labEvent) bool { return e.Event == kind }); index >= 0 {
			return p.events[index]
		}
		e, isOpen := <-p.output
		if !isOpen {
			l.Fatalf("%v exited before its %s event", p.cmd.Args[1:], kind)
		}
		p.events = append(p.events, e)
	}
}

func (l *natLab) startServer() time.Time {
	l.server = l.startProcess(l.network.Listen(labServerIP+":8266"), "serve")
	return l.waitForEvent(l.server, "listening").printedAt
}

// startPlayer starts a process at a public, cone or symmetric site, or behind the previous player's router.
func (l *natLab) startPlayer(site string, args ...string) *labProcess {
	number := len(l.players) + 2
	publicIP := fmt.Sprint("203.0.113.", number)
	var router *memnet.Router
	switch site {
	case "cone":
		router = l.network.AddRouter(publicIP, memnet.Cone)
	case "symmetric":
		router = l.network.AddRouter(publicIP, memnet.Symmetric)
	case "shared":
		router = l.players[len(l.players)-1].router
	}
	var conn *memnet.Conn
	if router == nil {
		conn = l.network.Listen(publicIP + ":8265")
	} else {
		conn = router.Listen(fmt.Sprintf("192.168.1.%d:8265", number))
	}
	p := l.startProcess(conn, append(args, "--code", joinCode, "--name", strconv.Itoa(len(l.players)))...)
	p.router, l.players = router, append(l.players, p)
	return p
}

func (l *natLab) joinRoom(site string) time.Time {
	return l.waitForEvent(l.startPlayer(site, "join", l.room), "joined").printedAt
}

// runLabMatch plays a match at sites, the first of which hosts, and calls injectFault during it.
func runLabMatch(b *testing.B, sites string, injectFault func(*natLab)) {
	if os.Geteuid() != 0 {
		b.Skip("network namespaces need root")
	}
	l := &natLab{B: b, network: memnet.New(1, memnet.Link{RoundTrip: 60 * time.Millisecond})}
	l.startServer()
	siteList := strings.Split(sites, ",")
	host := l.startPlayer(siteList[0], "host", "--server", labServerIP, "--mode", "deathmatch", "--score-limit", "99",
		"--players", strconv.Itoa(len(siteList)), "--frames", strconv.Itoa(labFrameCount))
	l.room = l.waitForEvent(host, "listening").Room
	var joinTime time.Duration
	for _, site := range siteList[1:] {
		joinedAt := l.joinRoom(site)
		joinTime = max(joinTime, joinedAt.Sub(l.players[len(l.players)-1].startedAt))
	}
	lastGuest := l.players[len(l.players)-1]
	l.waitForEvent(lastGuest, "start")
	directTime := measureDirectTime(lastGuest, l.waitForEvent(lastGuest, "joined").printedAt)
	time.Sleep(faultDelay)
	injectFault(l)

	var stallMS, pauseMS float64
	for _, p := range l.players {
		end, expected := l.waitForEvent(p, "end"), l.waitForEvent(l.players[0], "end").Hash
		if end.Hash != expected {
			b.Errorf("the match split: final hashes %s and %s", end.Hash, expected)
		}
		stallMS, pauseMS = max(stallMS, end.LongestStallMS), max(pauseMS, end.LongestPauseMS)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(joinTime.Milliseconds()), "lobby-ms")
	b.ReportMetric(float64(directTime.Milliseconds()), "direct-ms")
	b.ReportMetric(stallMS, "stall-ms")
	b.ReportMetric(pauseMS, "pause-ms")
}

// measureDirectTime returns how long after joinedAt the last link of p became direct, of those that did.
func measureDirectTime(p *labProcess, joinedAt time.Time) (elapsed time.Duration) {
	for _, e := range p.events {
		if e.Path == "direct" {
			elapsed = max(elapsed, e.printedAt.Sub(joinedAt))
		}
	}
	return elapsed
}

func (p *labProcess) crash() {
	p.conn.Disconnect()
	p.cmd.Process.Kill()
}

// BenchmarkInternet needs root. Each case is one match of about 20 s, and fails if final hashes differ.
func BenchmarkInternet(b *testing.B) {
	const (
		allCone      = "cone,cone,cone"
		allSymmetric = "symmetric,symmetric,symmetric"
	)
	killHost := func(l *natLab) {
		l.players[0].crash()
		l.players = l.players[1:]
	}
	restartServer := func(l *natLab) {
		l.server.crash()
		time.Sleep(time.Second)
		restartedAt := l.startServer()
		l.ReportMetric(float64(l.joinRoom("cone").Sub(restartedAt).Milliseconds()), "rejoin-ms")
	}
	changeAddress := func(index int) func(*natLab) {
		return func(l *natLab) { l.players[index].router.Rebind("198.51.100.1") }
	}
	for _, scenario := range []struct {
		name        string
		injectFault func(*natLab)
		siteLists   []string
	}{
		{"play", func(*natLab) {}, []string{"public,public,cone,cone,shared,symmetric,symmetric,shared", allCone, "cone,shared,shared", allSymmetric}},
		{"host-dies", killHost, []string{"public,cone,symmetric", "cone,symmetric,shared", allCone, allSymmetric}},
		{"server-dies", func(l *natLab) { l.server.crash() }, []string{allCone, "public,symmetric,symmetric"}},
		{"server-restarts", restartServer, []string{allCone}},
		{"host-moves", changeAddress(0), []string{allCone, allSymmetric}},
		{"guest-moves", changeAddress(1), []string{allCone, allSymmetric}},
	} {
		for _, sites := range scenario.siteLists {
			b.Run(scenario.name+"/"+sites, func(b *testing.B) { runLabMatch(b, sites, scenario.injectFault) })
		}
	}
}
