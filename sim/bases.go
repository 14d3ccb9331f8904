package sim

// wallCellCount is the number of cells adjacent to a base.
const wallCellCount = 12

var wallOffsets = [wallCellCount]Cell{
	{-1, -1}, {0, -1}, {1, -1}, {2, -1},
	{-1, 0}, {2, 0},
	{-1, 1}, {2, 1},
	{-1, 2}, {0, 2}, {1, 2}, {2, 2},
}

func (b *Base) getWallCell(i int) Cell {
	return Cell{b.Position.X + wallOffsets[i].X, b.Position.Y + wallOffsets[i].Y}
}

func (b *Base) isDestroyed() bool { return b.Exists && b.Armor == 0 }

func (w *World) buildBases(cells []Cell) {
	for team, c := range cells {
		b := &w.Bases[team]
		*b = Base{Exists: true, Position: w.clampAndClearCell(c), Armor: w.Rules.BaseArmor}
		for i := range b.Wall {
			b.Wall[i] = w.Field.GetTerrain(b.getWallCell(i))
		}
	}
}

// buildWall sets the cells around b to steel while b.Shovel runs, and otherwise to b.Wall. It
// skips cells that a tank or base overlaps.
func (w *World) buildWall(b *Base) {
	for i, terrain := range b.Wall {
		if b.Shovel > 0 && terrain != Water {
			terrain = Steel
		}
		corner := b.getWallCell(i).ToPoint()
		cell := Box{corner, Point{corner.X + CellSize, corner.Y + CellSize}}
		if !w.isOccupied(cell) && !w.OverlapsBase(cell) {
			w.Field.setTerrain(b.getWallCell(i), terrain)
		}
	}
}

// hitBase applies a to a team's base, and reports whether it damaged an opposing base.
func (w *World) hitBase(team Team, a attack) bool {
	b := &w.Bases[team]
	isOwnBase := !a.attacker.IsEnemy() && w.Players[a.attacker].Team == team
	if b.isDestroyed() || isOwnBase && !w.Rules.OwnBaseDamage {
		return false
	}
	entry := FeedEntry{Kind: BaseHit, Actor: a.attacker, ActorKind: a.attackerKind, Team: team}
	if b.Armor--; b.isDestroyed() {
		entry.Kind = BaseDestroyed
		w.addBlast(b.Position.ToPoint().GetCenter(), true)
		if w.Mode == TeamBattle {
			addScore(&w.TeamScores[team.GetOpponent()], 1)
		}
		if !isOwnBase && !a.attacker.IsEnemy() {
			w.creditObjective(Seat(a.attacker))
		}
	}
	w.appendFeedEntry(entry)
	return !isOwnBase
}

func (w *World) creditObjective(s Seat) {
	incrementCounter(&w.Players[s].Captures)
	w.awardPoints(s, w.Rules.ObjectivePoints)
}

// beginRestart removes all tanks, shots and mines after a base is destroyed, so that the attackers cannot
// destroy it again as soon as it is rebuilt.
func (w *World) beginRestart() {
	w.RestartTimer = max(w.Rules.RestartDelay, 1)
	clear(w.Shots[:])
	clear(w.Mines[:])
	for s := range TankID(MaxSeats) {
		w.removeTank(s)
		w.Players[s].RespawnTimer = w.RestartTimer
	}
}

func (w *World) tickBaseTimers() {
	rebuild := w.RestartTimer.countDown()
	for team := range w.Bases {
		switch b := &w.Bases[team]; {
		case b.Exists && rebuild:
			b.Armor, b.Shovel = w.Rules.BaseArmor, 0
			w.buildWall(b)
		case b.Shovel.countDown():
			w.buildWall(b)
		}
	}
}
