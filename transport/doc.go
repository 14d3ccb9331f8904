// Package transport multiplexes authenticated DTLS connections over one UDP socket.
//
// An [Endpoint] has an ephemeral certificate, identified by its [Fingerprint].
// A connection is authenticated in one of two ways:
//
//   - By join code. A client calls [Endpoint.Join] with the code that the server
//     passed to [Endpoint.AcceptWithCode]. CPace proves the code without revealing it.
//   - By pinning. Two endpoints pass each other's fingerprints to
//     [Endpoint.SetPeers], and redial whenever the connection is idle.
//
// Payloads pass through [Endpoint.Send] and [Endpoint.GetReceiveChannel]. They may be
// lost or reordered, but cannot be read, forged or replayed. There is no cleartext path.
//
// Beneath DTLS, package pathmux keeps each connection working through NATs and address
// changes. [Endpoint.CreateRoom] and [Endpoint.JoinRoom] add a relay server to its paths.
//
// Methods with the suffix Locked require the caller to hold Endpoint.mu.
package transport
