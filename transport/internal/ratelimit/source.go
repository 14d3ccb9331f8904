// Package ratelimit limits the resources that unauthenticated clients can use, per source
// address and in total.
package ratelimit

import (
	"hash/maphash"
	"net/netip"
	"slices"
)

// GetSource returns the unit of rate limiting: an IPv4 address, or an IPv6 /64, because one
// machine can use every address of its /64.
func GetSource(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64)) // the length is always in range
	return prefix
}

// PerSource maps sources to a fixed number of entries, which bounds memory. The hash is
// randomly seeded, so an attacker cannot choose collisions.
type PerSource[T any] struct {
	seed    maphash.Seed
	entries [256]T
}

// NewPerSource returns a PerSource whose entries come from newT.
func NewPerSource[T any](newT func() T) *PerSource[T] {
	p := &PerSource[T]{seed: maphash.MakeSeed()}
	for i := range p.entries {
		p.entries[i] = newT()
	}
	return p
}

// GetEntry returns the entry for the source of addr.
func (p *PerSource[T]) GetEntry(addr netip.Addr) T {
	return p.entries[maphash.Comparable(p.seed, GetSource(addr))%uint64(len(p.entries))]
}

// SelectEvictionVictim returns the first entry of pending whose source has the most entries,
// so a flood evicts only its own. pending must be non-empty and sorted oldest first.
func SelectEvictionVictim[T any](pending []T, from func(T) netip.Addr) T {
	countBySource := make(map[netip.Prefix]int)
	for _, w := range pending {
		countBySource[GetSource(from(w))]++
	}
	return slices.MaxFunc(pending, func(a, b T) int {
		return countBySource[GetSource(from(a))] - countBySource[GetSource(from(b))]
	})
}
