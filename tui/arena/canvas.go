package arena

import (
	"image"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/tui/text"
)

// canvasMargin covers the border that any window can show around the field, in pixels. It is even.
const canvasMargin = 6

// canvas is a framebuffer of a whole field, with its bare terrain as pixels and as cells. Terrain
// is most of a frame and rarely changes, so a frame costs only as much as its sprites cover.
//
// The screens that show one match at one scale take turns on one canvas. A server so rasterizes
// each change once, and draws in memory that is already in the CPU's cache.
type canvas struct {
	key canvasKey

	mutex sync.Mutex
	// buffer equals the terrain of field, except in its touched cells.
	buffer        framebuffer
	field         sim.Field
	terrainPixels []pixel
	terrainCells  []text.Cell
}

// canvasKey holds all inputs of the terrain but the field's cells.
type canvasKey struct {
	matchID       MatchID
	width, height int8 // of the field
	scale         int
	mode          RenderMode
}

// sharedCanvases holds each canvas for as long as a Renderer refers to it.
var sharedCanvases = struct {
	sync.Mutex
	byKey map[canvasKey]weak.Pointer[canvas]
}{byKey: map[canvasKey]weak.Pointer[canvas]{}}

// findOrCreateCanvas returns a canvas that is not shared if key has no matchID.
func findOrCreateCanvas(key canvasKey) *canvas {
	if key.matchID == 0 {
		return &canvas{key: key}
	}
	sharedCanvases.Lock()
	defer sharedCanvases.Unlock()
	c := sharedCanvases.byKey[key].Value()
	if c == nil {
		c = &canvas{key: key}
		sharedCanvases.byKey[key] = weak.Make(c)
		runtime.AddCleanup(c, deleteUnusedCanvas, key)
	}
	return c
}

func deleteUnusedCanvas(key canvasKey) {
	sharedCanvases.Lock()
	defer sharedCanvases.Unlock()
	if sharedCanvases.byKey[key].Value() == nil {
		delete(sharedCanvases.byKey, key)
	}
}

// drawPane draws the world of s in p.
func (r *Renderer) drawPane(screen tcell.Screen, s *Scene, p pane) {
	f := &s.Next.Field
	if key := (canvasKey{s.MatchID, f.Width, f.Height, r.scale, r.mode}); r.canvas == nil || r.canvas.key != key {
		r.canvas = findOrCreateCanvas(key)
	}
	r.canvas.mutex.Lock()
	defer r.canvas.mutex.Unlock()
	r.restoreTerrain(f)
	r.window = p.window
	r.drawWorld(s, r.alerts.flash)
	r.blitToScreen(screen, p.area.Min, r.canvas.terrainCells, &r.mapper)
}

// restoreTerrain makes r draw on its canvas, and resets that to the terrain of f.
func (r *Renderer) restoreTerrain(f *sim.Field) {
	c := r.canvas
	if c.terrainCells == nil {
		size := r.measureField(f)
		r.framebuffer = framebuffer{}
		r.drawTerrain(f, image.Rect(0, 0, size.X, (size.Y+1)&^1).Inset(-canvasMargin))
		r.isShared = true
		c.buffer, c.field, c.terrainPixels, c.terrainCells = r.framebuffer, *f, slices.Clone(r.pixels), make([]text.Cell, len(r.glyphs))
		r.saveTouchedAsTerrain()
		return
	}
	r.framebuffer = c.buffer
	for run := range r.iterateTouchedRuns(r.bounds) {
		r.copyRunPixels(r.pixels, c.terrainPixels, run)
		clear(r.glyphs[run.row*r.stride:][run.start:run.end])
	}
	clear(r.touchedBits)
	hasChanged := false
	for y := range int(f.Height) {
		if f.Cells[y] == c.field.Cells[y] {
			continue
		}
		for x := range int(f.Width) {
			if f.Cells[y][x] != c.field.Cells[y][x] { // the bevel of steel depends on the adjacent cells
				r.fillTerrain(f, image.Rect(r.cellToPixel(x-1), r.cellToPixel(y-1), r.cellToPixel(x+2), r.cellToPixel(y+2)))
			}
		}
		c.field.Cells[y], hasChanged = f.Cells[y], true
	}
	if hasChanged {
		r.saveTouchedAsTerrain()
	}
}

func (r *Renderer) saveTouchedAsTerrain() {
	for run := range r.iterateTouchedRuns(r.bounds) {
		r.copyRunPixels(r.canvas.terrainPixels, r.pixels, run)
		r.mapRun(r.canvas.terrainCells[run.row*r.stride:][run.start:run.end], run, &r.mapper)
	}
	clear(r.touchedBits)
}
