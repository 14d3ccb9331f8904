// Package mdns is the subset of multicast DNS (RFC 6762) and DNS-SD (RFC 6763)
// that advertises one service instance, browses for such instances, and resolves
// host names in .local. Section numbers in comments refer to RFC 6762.
//
// It shares port 5353 with the system's responder, so it never requests a
// unicast response on that port (section 15.1). It ignores packets whose source
// is not on the link (sections 5.5 and 11), and follows address changes.
package mdns
