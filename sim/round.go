package sim

import "math"

// Round holds the parameters of Start.
type Round struct {
	Mode       Mode
	Difficulty Difficulty // of co-op's enemies
	Drops      DropSet
	Level      Level
	Stage      uint16 // from 1
	LevelSeed  uint64
	AISeed     uint64
	ScoreLimit int   // zero: the mode's default; see Mode.HasScoreLimit
	TimeLimit  Frame // zero: the mode's default; co-op has none
}

// Start begins a round with its countdown, on a zero World or on the last
// round's. It keeps Frame, Kills, the seats, their teams and their shot numbers,
// and after a Cleared stage also scores, lives, stars and statistics.
func (w *World) Start(r Round) {
	players, keepProgress := w.Players, w.Phase == Cleared && r.Mode == Coop
	var progress Progress
	if keepProgress {
		progress = Progress{w.Progress.StageCount, w.Progress.Played + w.Played}
		incrementCounter(&progress.StageCount)
	}
	*w = World{
		Version: RulesVersion, Frame: w.Frame, Kills: w.Kills, Progress: progress,
		Mode: min(r.Mode, LastMode), Difficulty: min(r.Difficulty, Hard), Stage: max(r.Stage, 1),
	}
	w.Rules = DefaultRules(w.Mode, w.Difficulty, w.Stage)
	w.Rules.restrictDrops(r.Drops)
	if w.Mode.HasScoreLimit() && r.ScoreLimit > 0 {
		w.Rules.ScoreLimit = int32(min(r.ScoreLimit, math.MaxInt32))
	}
	if w.Mode != Coop && r.TimeLimit > 0 {
		w.Rules.TimeLimit = r.TimeLimit
	}
	w.LevelRandom.Seed(r.LevelSeed, uint64(w.Stage))
	w.AIRandom.Seed(r.AISeed, ^uint64(w.Stage))
	w.DropTimer = w.Rules.DropInterval
	w.loadLevel(&r.Level)

	for s, previous := range players {
		p := &w.Players[s]
		*p = w.newPlayer(previous.Team, previous.Shot)
		p.Seated, p.Present = previous.Seated, previous.Present
		if keepProgress && previous.Seated {
			p.Score, p.Kills, p.Deaths, p.Stars = previous.Score, previous.Kills, previous.Deaths, previous.Stars
			p.Stats = previous.Stats
			p.Lives = max(previous.Lives, w.Rules.MinStageLives)
		}
	}
	w.updateWaveTotal()
	w.spawnPlayers()
}

// loadLevel copies l into the world. It clamps invalid values, so that no level can produce a
// world that UnmarshalBinary would reject.
func (w *World) loadLevel(l *Level) {
	f := &w.Field
	f.Width, f.Height = min(max(l.Field.Width, 2), MaxCells), min(max(l.Field.Height, 2), MaxCells)
	for y := range f.Height {
		for x := range f.Width {
			f.Cells[y][x] = min(l.Field.Cells[y][x], Ice)
		}
	}
	w.Spawns = w.buildCellList(l.Spawns, MaxSeats)
	switch w.Mode {
	case Coop:
		w.EnemySpawns = w.buildCellList(l.EnemySpawns, MaxEnemySpawns)
		for i, kind := range l.Wave[:min(len(l.Wave), MaxWave)] {
			w.Wave.Kinds[i] = min(max(kind, Basic), Armor)
			w.Wave.Length++
		}
		w.buildBases(l.Bases[:min(len(l.Bases), 1)])
	case TeamBattle:
		w.buildBases(l.Bases[:min(len(l.Bases), Teams)])
	case CaptureTheFlag:
		for team, c := range l.Flags[:min(len(l.Flags), Teams)] {
			w.Flags[team] = newFlag(w.clampAndClearCell(c))
		}
	}
	w.sampleDropCells()
	w.initializeZone()
}

// clampAndClearCell clamps c to the field and clears the obstacles from the tile there.
func (w *World) clampAndClearCell(c Cell) Cell {
	c = Cell{min(max(c.X, 0), w.Field.Width-2), min(max(c.Y, 0), w.Field.Height-2)}
	w.Field.clearTerrain(c.GetBox(), StopsTanks)
	return c
}

// buildCellList returns 1 to limit of cells, each clamped and cleared.
func (w *World) buildCellList(cells []Cell, limit int) CellList {
	p := CellList{Count: uint8(min(max(len(cells), 1), limit))}
	copy(p.All(), cells)
	for i, c := range p.All() {
		p.Cells[i] = w.clampAndClearCell(c)
	}
	return p
}

func (w *World) setPhase(p Phase) { w.Phase, w.PhaseAge = p, 0 }

func (w *World) runCountdown() {
	w.updateWaveTotal()
	w.spawnPlayers()
	for s := range MaxSeats {
		if t := &w.Tanks[s]; t.State == Spawning {
			w.tickSpawnTimer(t)
		}
	}
	if w.PhaseAge >= Frame(w.Rules.Countdown) {
		w.setPhase(Playing)
	}
}

// checkRoundEnd ends the round if an end condition holds. It is the last phase of a frame, so two
// sides that reach the limit in the same frame tie.
func (w *World) checkRoundEnd() {
	switch wipedOut, graceTime := w.IsWipedOut(); {
	case w.Mode == Coop && (w.Bases[0].isDestroyed() || wipedOut && graceTime == 0):
		w.endRound(Over)
	case w.Mode == Coop && w.CountRemainingEnemies() == 0:
		w.endRound(Cleared)
	case w.Mode == Coop:
	case w.Mode == Survival && !w.isEntryOpen() && w.CountSurvivors() <= 1,
		w.Mode.HasScoreLimit() && w.getTopScore() >= w.Rules.ScoreLimit,
		w.GetRemainingTime() == 0:
		w.endRound(Over)
	case w.RestartTimer == 0 && (w.Bases[0].isDestroyed() || w.Bases[1].isDestroyed()):
		w.beginRestart()
	}
}

func (w *World) endRound(p Phase) {
	w.setPhase(p)
	clear(w.Shots[:])
}

// IsWipedOut reports whether co-op has present players and none has a life left. graceTime is the
// remaining reconnect grace of disconnected players with lives; the round continues until it
// expires.
func (w *World) IsWipedOut() (wipedOut bool, graceTime Timer) {
	if w.Mode != Coop {
		return false, 0
	}
	for s := range w.Players {
		switch p := &w.Players[s]; {
		case p.Lives > 0 && p.Present:
			return false, 0
		case p.Lives > 0:
			graceTime = max(graceTime, p.ReconnectGraceTimer)
		case p.Present:
			wipedOut = true
		}
	}
	return wipedOut, graceTime
}

// getRankingScore returns the score that ranks p in a versus round.
func (w *World) getRankingScore(p *Player) int32 {
	if w.Mode.HasTeams() {
		return w.TeamScores[p.Team]
	}
	return p.Score
}

func (w *World) getTopScore() int32 {
	top := max(w.TeamScores[0], w.TeamScores[1])
	for s := range w.Players {
		top = max(top, w.getRankingScore(&w.Players[s]))
	}
	return top
}

// GetWinners returns the seats that won the round, which must have ended: everyone
// after a Cleared stage, and in a versus mode those who share the top score.
// There are none when co-op is lost, or when all sides tie.
func (w *World) GetWinners() []Seat {
	if w.Phase != Cleared && (w.Phase != Over || w.Mode == Coop) {
		return nil
	}
	var winners []Seat
	seatedCount, top := 0, w.getTopScore()
	for s := range Seat(MaxSeats) {
		if p := &w.Players[s]; p.Seated {
			seatedCount++
			if w.Mode == Coop || w.getRankingScore(p) == top {
				winners = append(winners, s)
			}
		}
	}
	if w.Mode.HasTeams() && w.TeamScores[0] == w.TeamScores[1] || w.Mode.IsFreeForAll() && len(winners) == seatedCount {
		return nil
	}
	return winners
}

// IsPhaseDone reports whether the Cleared or Over phase has lasted its duration, so that the
// caller should Start the next round.
func (w *World) IsPhaseDone() bool {
	return !w.Paused && (w.Phase == Cleared && w.PhaseAge >= Frame(w.Rules.ClearedDuration) ||
		w.Phase == Over && w.PhaseAge >= Frame(w.Rules.OverDuration))
}

// GetRemainingTime returns the frames of play that remain. Co-op has no limit, and gives 0.
func (w *World) GetRemainingTime() Frame { return w.Rules.TimeLimit - min(w.Played, w.Rules.TimeLimit) }
