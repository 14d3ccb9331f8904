package bot

import (
	"math"

	"tanks/sim"
	"tanks/sim/fixed"
)

// cost is a path cost, approximately in frames.
type cost int32

const (
	stepCost     cost = 5 // to drive one cell
	turnCost     cost = 2 // turns are free, but straight routes look better
	brickCost    cost = 5 // to destroy one row
	occupiedCost cost = 15
	ownWallCost  cost = 35
	mineCost     cost = 25 // to stop and destroy it
	unsafeCost   cost = 15 // per cell outside the safe area
	maxStepCost       = stepCost + turnCost + brickCost + occupiedCost + ownWallCost + mineCost + unsafeCost

	infiniteCost cost = math.MaxInt32 / 2
)

// getDriveCost returns the cost of driving a distance.
func getDriveCost(distance fixed.Num) cost { return cost(distance/sim.CellSize) * stepCost }

// goal is a candidate destination.
type goal struct {
	penalty cost // added to the path cost
	// A firing position has its target toward targetDirection, with targetDistance-1 cells in
	// between. targetDistance is 0 for other goals.
	targetDirection sim.Direction
	targetDistance  int8
}

// searchNode is the planner's state for one tank position.
type searchNode struct {
	goal        goal
	cost        cost
	from        sim.Direction // the last step of the cheapest path to this node
	occupied    bool          // a tank near the bot overlaps the position
	hasTeammate bool          // a teammate overlaps the position
	mined       bool          // the position triggers a known mine
}

// planner selects the cheapest goal with one search from the bot's position, so that both the goal
// and the route account for brick, walls and other tanks.
type planner struct {
	nodes      []searchNode
	width      int
	minPenalty cost
	goalArea   sim.Area // if not empty, goals outside it are ignored
	// buckets is a bucket queue of the nodes to expand, indexed by cost modulo its length.
	buckets [maxStepCost + 1][]sim.Cell
}

func (p *planner) getNode(c sim.Cell) *searchNode { return &p.nodes[int(c.Y)*p.width+int(c.X)] }

func (p *planner) resetSearch(w *sim.World) {
	p.width, p.minPenalty, p.goalArea = int(w.Field.Width), infiniteCost, sim.Area{}
	if size := p.width * int(w.Field.Height); len(p.nodes) != size {
		p.nodes = make([]searchNode, size)
	}
	for i := range p.nodes {
		p.nodes[i] = searchNode{goal: goal{penalty: infiniteCost}, cost: infiniteCost}
	}
	for i := range p.buckets {
		p.buckets[i] = p.buckets[i][:0]
	}
}

// addGoal sets the goal of c to g, unless c has one with a lower penalty.
func (p *planner) addGoal(c sim.Cell, g goal) {
	if !p.goalArea.IsEmpty() && !containsTile(p.goalArea, c) {
		return
	}
	if node := p.getNode(c); g.penalty < node.goal.penalty {
		node.goal, p.minPenalty = g, min(p.minPenalty, g.penalty)
	}
}

// markOccupiedCells marks the positions that teammates and nearby tanks overlap. Distant tanks are
// ignored because they will have moved before the bot arrives.
func (b *Bot) markOccupiedCells(w *sim.World) {
	for id := range sim.TankID(sim.MaxTanks) {
		t := &w.Tanks[id]
		isNear, isTeammate := t.Position.MeasureDistance(b.getTank(w).Position) <= fixed.Int(4), !w.AreOpponents(b.id, id)
		if t.State == sim.Gone || id == b.id || !isNear && !isTeammate {
			continue
		}
		for node := range b.planner.iterateOverlapping(w, t.Position.ToCell(), t.Position.GetBox()) {
			node.occupied, node.hasTeammate = node.occupied || isNear, node.hasTeammate || isTeammate
		}
	}
}

// iterateOverlapping yields the nodes within two cells of center at which a tank would overlap box.
func (p *planner) iterateOverlapping(w *sim.World, center sim.Cell, box sim.Box) func(func(*searchNode) bool) {
	return func(yield func(*searchNode) bool) {
		for y := center.Y - 2; y <= center.Y+2; y++ {
			for x := center.X - 2; x <= center.X+2; x++ {
				if c := (sim.Cell{X: x, Y: y}); w.Field.Contains(c) && c.GetBox().Overlaps(box) && !yield(p.getNode(c)) {
					return
				}
			}
		}
	}
}

// searchRoute runs Dijkstra's algorithm and sets b.route to the cheapest goal, or to the most
// distant cell if no goal is reachable.
func (b *Bot) searchRoute(w *sim.World) {
	p, start := &b.planner, b.getTank(w).Position.ToCell()
	p.getNode(start).cost, p.getNode(start).from = 0, b.getTank(w).Facing
	p.buckets[0] = append(p.buckets[0], start)
	best, bestCost, last := start, infiniteCost, start
	// A fixed order of directions would favour one side of a symmetric field.
	order := sim.Direction(b.random.IntN(4))

	for currentCost, queuedCount := cost(0), 1; queuedCount > 0 && (bestCost == infiniteCost || currentCost+p.minPenalty < bestCost); currentCost++ {
		bucket := &p.buckets[currentCost%cost(len(p.buckets))]
		for _, c := range *bucket {
			node := p.getNode(c)
			if node.cost != currentCost {
				continue // stale queue entry
			}
			last = c
			if currentCost+node.goal.penalty < bestCost {
				best, bestCost = c, currentCost+node.goal.penalty
			}
			for d := range sim.Direction(4) {
				queuedCount += b.relaxEdge(w, c, d^order)
			}
		}
		queuedCount -= len(*bucket)
		*bucket = (*bucket)[:0]
	}
	if bestCost == infiniteCost {
		best = last
	}

	b.route = route{cells: append(b.route.cells[:0], best), goal: p.getNode(best).goal}
	for c := best; c != start; {
		c = c.Next(p.getNode(c).from.Opposite())
		b.route.cells = append(b.route.cells, c)
	}
}

// frontCells holds, for each direction, the two cells that a tank enters with
// one step, relative to where it stood.
var frontCells = [4][2]sim.Cell{
	sim.Up:    {{X: 0, Y: -1}, {X: 1, Y: -1}},
	sim.Right: {{X: 2, Y: 0}, {X: 2, Y: 1}},
	sim.Down:  {{X: 0, Y: 2}, {X: 1, Y: 2}},
	sim.Left:  {{X: -1, Y: 0}, {X: -1, Y: 1}},
}

// getFrontTerrains returns the terrain that a tank at c would enter with a step toward d.
func getFrontTerrains(f *sim.Field, c sim.Cell, d sim.Direction) sim.Terrains {
	left, right := frontCells[d%4][0], frontCells[d%4][1]
	return 1<<f.GetTerrain(sim.Cell{X: c.X + left.X, Y: c.Y + left.Y}) | 1<<f.GetTerrain(sim.Cell{X: c.X + right.X, Y: c.Y + right.Y})
}

// relaxEdge relaxes the edge from c toward d, and returns the number of nodes queued: 0 or 1.
func (b *Bot) relaxEdge(w *sim.World, c sim.Cell, d sim.Direction) int {
	p, next := &b.planner, c.Next(d)
	if !w.Field.Contains(next) {
		return 0
	}
	from, to := p.getNode(c), p.getNode(next)
	total := from.cost + stepCost
	if total >= to.cost {
		return 0
	}
	terrain := getFrontTerrains(&w.Field, c, d)
	if terrain&sim.Impassable != 0 || w.OverlapsBase(next.GetBox()) {
		return 0
	}
	if terrain.Has(sim.Brick) {
		total += brickCost
		if b.countRowsBeforeBase(w, c, d) < safeRowCount {
			return 0
		}
		if base := &w.Bases[b.getTeam(w)]; base.Exists && base.Position.GetBox().Expand(sim.CellSize).Overlaps(next.GetBox()) {
			total += ownWallCost
		}
	}
	if d != from.from {
		total += turnCost
	}
	if to.occupied {
		total += occupiedCost
	}
	if to.mined {
		total += mineCost
	}
	if w.Mode == sim.Survival && !w.Zone.Bounds.ContainsTank(next.ToPoint()) {
		total += unsafeCost
	}
	if total >= to.cost {
		return 0
	}
	to.cost, to.from = total, d
	bucket := &p.buckets[total%cost(len(p.buckets))]
	*bucket = append(*bucket, next)
	return 1
}
