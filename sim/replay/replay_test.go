package replay

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/sim"
)

func TestPlaybackReproducesEveryWorld(t *testing.T) {
	m := playAllEventKinds(t, sim.Deathmatch, 200)
	stats := Stats{1, 2, 3 * time.Millisecond, 4 * time.Second, 5}
	m.writer.WriteEnd(stats)
	r := mustRead(t, m.file.Bytes())
	if !r.Ended || r.Stats != stats || r.Names != m.names || r.Mode != sim.Deathmatch || len(r.Rounds) != 2 {
		t.Errorf("read ended %v, %+v, %q, %v, rounds %v", r.Ended, r.Stats, r.Names, r.Mode, r.Rounds)
	}
	p := r.Play()
	for at, expected := range m.hashes {
		if p.World.Hash() != expected || p.Err() != nil {
			t.Fatalf("the world at %d differs: %v", at, p.Err())
		}
		kills := p.World.Kills
		if more := p.Step(); more != (at < len(m.hashes)-1) {
			t.Fatalf("Step at %d of %d returned %v", at, len(m.hashes)-1, more)
		}
		marked := slices.ContainsFunc(r.Kills, func(f sim.Frame) bool { return int(f) <= at && at < int(f)+framesPerRecord })
		if p.World.Kills > kills && !marked {
			t.Errorf("the kill at %d is not among %v", at, r.Kills)
		}
	}
	if len(r.Kills) == 0 || len(r.Kills) > int(m.world.Kills)+1 {
		t.Errorf("%d marks for %d kills", len(r.Kills), m.world.Kills)
	}
}

func TestSeekMatchesSequentialPlayback(t *testing.T) {
	m := playAllEventKinds(t, sim.CaptureTheFlag, 100)
	m.world.Rules.ScoreLimit = 999
	m.writeSnapshot("a long round")
	r := mustRead(t, m.playFrames(minute+100).endRecording())
	if !slices.ContainsFunc(r.records, func(rec record) bool { return rec.kind == keyframeRecord }) {
		t.Fatal("the match is too short to have a keyframe")
	}
	var sequential []Player
	for p, more := r.Play(), true; more; more = p.Step() {
		sequential = append(sequential, Player{Names: p.Names, Title: p.Title})
	}
	times := []sim.Frame{r.Length + 9, 0, r.Length}
	for _, i := range r.worldIndexes[1:] {
		at := r.records[i].position
		times = append(times, at+1, at, at-1, at)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		times = append(times, sim.Frame(random.IntN(int(r.Length))))
	}
	p := r.Play()
	for _, to := range times {
		p.Seek(to)
		at := min(to, r.Length)
		if p.GetPosition() != at || p.World.Hash() != m.hashes[at] || p.Err() != nil ||
			p.Names != sequential[at].Names || p.Title != sequential[at].Title {
			t.Fatalf("a seek to %d is at %d on %q with %q: %v", to, p.GetPosition(), p.Title, p.Names, p.Err())
		}
	}
}

func TestKeyframeIntervalIsBounded(t *testing.T) {
	m := newBotMatch(t, sim.Coop, 0).playFrames(5 * minute) // without players the round never ends
	r := mustRead(t, m.endRecording())
	last := sim.Frame(0)
	for _, i := range append(r.worldIndexes, len(r.records)-1) {
		if at := r.records[i].position; at-last > minute+framesPerRecord {
			t.Errorf("no world is stored between %d and %d", last, at)
		}
		last = r.records[i].position
	}
}

func TestTenMinutesOfEightPlayersFitIn100kB(t *testing.T) {
	if size := len(newBotMatch(t, sim.Deathmatch, sim.MaxSeats).playFrames(10 * minute).endRecording()); size > 100_000 {
		t.Errorf("size is %d bytes, expected at most 100000", size)
	}
}

func TestCrashLosesUnderHalfASecond(t *testing.T) {
	m := newBotMatch(t, sim.Coop, 2)
	for range 100 {
		m.stepFrame()
		r := mustRead(t, m.file.Bytes())
		if lost := m.world.Frame - r.Length; r.Ended || lost >= sim.FramesPerSecond/2 {
			t.Fatalf("at frame %d: ended %v, %d frames lost", m.world.Frame, r.Ended, lost)
		}
	}
}

func TestTruncatedRecordingVerifies(t *testing.T) {
	m := playAllEventKinds(t, sim.Coop, 5)
	data, longest := m.endRecording(), sim.Frame(0)
	for size := range len(data) {
		r, err := Read(bytes.NewReader(data[:size]))
		if errors.Is(err, ErrEmpty) && longest == 0 {
			continue
		}
		if err != nil || r.Ended || r.Length < longest {
			t.Fatalf("truncated to %d bytes: %v", size, err)
		}
		if r.Length > longest {
			if _, err := r.Verify(); err != nil {
				t.Fatalf("truncated to %d bytes: %v", size, err)
			}
		}
		longest = r.Length
	}
	if int(longest) != len(m.hashes)-1 {
		t.Errorf("without its end it has %d frames of %d", longest, len(m.hashes)-1)
	}
}

func TestTrailingZerosAreTreatedAsTruncation(t *testing.T) {
	m := newBotMatch(t, sim.Coop, 1).playFrames(40)
	if r := mustRead(t, append(m.file.Bytes(), make([]byte, 500)...)); r.Ended || r.Length != 2*framesPerRecord {
		t.Errorf("ended %v after %d frames", r.Ended, r.Length)
	}
}

func TestEveryCorruptByteIsDetected(t *testing.T) {
	data := playAllEventKinds(t, sim.TeamBattle, 5).endRecording()
	for i := range data {
		flip := byte(1) << (i % 8)
		data[i] ^= flip
		_, err := Read(bytes.NewReader(data))
		expected := ErrDamaged
		if i < len(magic) {
			expected = ErrNotReplay
		} else if i < fileHeaderBytes && data[i] != 0 {
			expected = ErrVersion
		}
		if !errors.Is(err, expected) {
			t.Fatalf("with byte %d of %d changed: %v", i, len(data), err)
		}
		data[i] ^= flip
	}
}

func TestVerifyDetectsHashMismatch(t *testing.T) {
	for _, at := range []int{40, minute - 5} {
		m := newBotMatch(t, sim.Coop, 1).playFrames(at)
		m.world.Players[0].Score++
		r := mustRead(t, m.playFrames(20).endRecording())
		if _, err := r.Verify(); !errors.Is(err, ErrMismatch) {
			t.Errorf("after a change at frame %d: %v", at, err)
		}
	}
}

func TestVerifyChecksKeyframes(t *testing.T) {
	m := newBotMatch(t, sim.Coop, 1).playFrames(29)
	m.writer.flushFrames()
	m.writer.world.Kills++
	m.writer.writeWorld(keyframeRecord)
	if _, err := mustRead(t, m.endRecording()).Verify(); !errors.Is(err, ErrMismatch) {
		t.Error(err)
	}
}

// recordSnapshotOnly returns a recording that contains only a snapshot.
func recordSnapshotOnly(t testing.TB) []byte {
	return slices.Clip(newBotMatch(t, sim.Coop, 0).file.Bytes())
}

func TestReadRejectsInvalidFiles(t *testing.T) {
	valid := recordSnapshotOnly(t)
	withRecord := func(k recordKind, payload ...byte) []byte { return slices.Clip(appendRecord(valid, k, payload)) }
	idle := make([]byte, hashBytes+2)
	for name, c := range map[string]struct {
		data     []byte
		expected string
	}{
		"text":                  {[]byte("version: 1\ntitle: A level\n"), "not a tanks replay"},
		"gzip":                  {[]byte("\x1f\x8b\x08"), "not a tanks replay"},
		"empty":                 {nil, "cut off before its first frame"},
		"newer format":          {append([]byte(magic), Version+1, sim.RulesVersion), "a newer version"},
		"newer rules":           {append([]byte(magic), Version, sim.RulesVersion+1), "a newer version"},
		"no snapshot":           {appendRecord(slices.Clip(valid[:fileHeaderBytes]), framesRecord, idle), "no snapshot precedes"},
		"unknown kind":          {withRecord(99), "unknown record kind 99"},
		"bad snapshot":          {withRecord(snapshotRecord, 0, 1, 2), "damaged"},
		"no frames":             {withRecord(framesRecord, idle[:hashBytes+1]...), "malformed"},
		"partial frame":         {withRecord(framesRecord, append(idle, 3, 1)...), "malformed"},
		"frames unhashed":       {withRecord(framesRecord, make([]byte, 999)...), "malformed"},
		"partial event":         {withRecord(eventsRecord, 1), "malformed"},
		"events without frames": {appendRecord(withRecord(eventsRecord, 0, 0, 0), endRecord, make([]byte, 5)), "not followed by a frames record"},
		"after the end":         {append(withRecord(endRecord, 0, 0, 0, 0, 0), 1), "data follows the end record"},
	} {
		if _, err := Read(bytes.NewReader(c.data)); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: %v, expected %q", name, err, c.expected)
		}
	}
}

// infiniteReader counts the bytes that are read from it.
type infiniteReader struct{ byteCount int }

func (e *infiniteReader) Read(b []byte) (int, error) {
	e.byteCount += len(b)
	return len(b), nil
}

func TestReadingStopsAtTheLimit(t *testing.T) {
	var rest infiniteReader
	if _, err := Read(io.MultiReader(bytes.NewReader(recordSnapshotOnly(t)), &rest)); err != ErrTooLarge || rest.byteCount > MaxBytes {
		t.Errorf("%v after %d bytes", err, rest.byteCount)
	}
}

func TestWritingStopsAtTheLimit(t *testing.T) {
	m := newBotMatch(t, sim.Coop, 1)
	m.writer.byteCount = MaxBytes
	size := m.file.Len()
	if m.playFrames(40); m.writer.Err() != ErrTooLarge || m.file.Len() != size {
		t.Errorf("%v, and %d more bytes", m.writer.Err(), m.file.Len()-size)
	}
}

func TestTextIsSanitizedOnRead(t *testing.T) {
	unsanitized := "\x1b[2J\u202eada"
	names := append(append([]byte{byte(len(unsanitized))}, unsanitized...), make([]byte, sim.MaxSeats-1)...)
	world, _ := new(sim.World).AppendBinary(slices.Clone(names[:1+len(unsanitized)]))
	r := mustRead(t, appendRecord(appendRecord(recordSnapshotOnly(t)[:fileHeaderBytes], namesRecord, names), snapshotRecord, world))
	p := r.Play()
	for _, actual := range []string{r.Names[0], r.Title, p.Names[0], p.Title} {
		if actual != "[2Jada" {
			t.Errorf("read %q", actual)
		}
	}
}

// FuzzRead computes valid checksums for each record; otherwise few mutations would reach the
// decoders.
func FuzzRead(f *testing.F) {
	var seed []byte
	for _, rec := range mustRead(f, playAllEventKinds(f, sim.CaptureTheFlag, 2).endRecording()).records {
		seed = append(byteOrder.AppendUint16(append(seed, byte(rec.kind)), uint16(len(rec.payload))), rec.payload...)
	}
	f.Add(seed, []byte{1})
	header := recordSnapshotOnly(f)[:fileHeaderBytes]
	f.Fuzz(func(t *testing.T, records, tail []byte) {
		data := slices.Clone(header)
		for len(records) >= 3 {
			end := min(3+int(byteOrder.Uint16(records[1:])), len(records))
			data, records = appendRecord(data, recordKind(records[0]), records[3:end]), records[end:]
		}
		r, err := Read(bytes.NewReader(append(data, tail...)))
		if err != nil {
			return
		}
		p := r.Play()
		for p.Step() {
		}
		last := p.World.Hash()
		p.Seek(r.Length / 2)
		if p.Seek(r.Length); p.GetPosition() != r.Length || p.World.Hash() != last {
			t.Errorf("seeking ends at %d of %d, in another world than playing", p.GetPosition(), r.Length)
		}
	})
}
