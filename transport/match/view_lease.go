package match

import (
	"sync"
	"sync/atomic"

	"tanks/sim"
)

// ViewLease is a View whose memory is reused once every holder has called Release. The views of
// one frame take about 40 kB, and collecting that garbage would cost more than building them.
type ViewLease struct {
	View
	referenceCount atomic.Int32
}

// AcquireView returns the newest view, or nil if there is none yet. It is GetView for a reader of every frame.
func (s *Session) AcquireView() *ViewLease {
	s.viewMutex.Lock()
	defer s.viewMutex.Unlock()
	if s.lease != nil {
		s.lease.referenceCount.Add(1)
	}
	return s.lease
}

// GetView returns the newest view. It stays valid, because its lease is never released.
func (s *Session) GetView() *View {
	if lease := s.AcquireView(); lease != nil {
		return &lease.View
	}
	return nil
}

// Release invalidates the caller's pointers to the view and to its worlds. Its strings and slices stay valid.
func (l *ViewLease) Release() {
	if l != nil && l.referenceCount.Add(-1) == 0 {
		l.releaseWorlds()
		leasePool.Put(l)
	}
}

// newViewLease returns the only reference to a copy of v.
func newViewLease(v *View) *ViewLease {
	l := leasePool.Get().(*ViewLease)
	l.View = *v
	l.referenceCount.Store(1)
	if v.Playing {
		v.confirmedWorld.referenceCount.Add(1)
		v.predictedWorld.referenceCount.Add(1)
	}
	return l
}

func (v *View) releaseWorlds() {
	if v.Playing {
		v.confirmedWorld.release()
		v.predictedWorld.release()
	}
}

// pooledWorld is an immutable world that several views share.
type pooledWorld struct {
	referenceCount atomic.Int32
	nextOnce       sync.Once
	next           *pooledWorld // see getNextFrame
	world          sim.World
}

var (
	leasePool = sync.Pool{New: func() any { return new(ViewLease) }}
	worldPool = sync.Pool{New: func() any { return new(pooledWorld) }}
)

// newPooledWorld returns the only reference to a copy of source.
func newPooledWorld(source *sim.World) *pooledWorld {
	w := worldPool.Get().(*pooledWorld)
	w.referenceCount.Store(1)
	w.nextOnce, w.next, w.world = sync.Once{}, nil, *source
	return w
}

func (w *pooledWorld) release() {
	if w.referenceCount.Add(-1) == 0 {
		if w.next != nil {
			w.next.release()
		}
		worldPool.Put(w)
	}
}

// getNextFrame returns w after a step with inputs, which must be equal in every call.
func (w *pooledWorld) getNextFrame(inputs sim.Inputs) *sim.World {
	w.nextOnce.Do(func() {
		w.next = newPooledWorld(&w.world)
		w.next.world.Step(inputs)
	})
	return &w.next.world
}
