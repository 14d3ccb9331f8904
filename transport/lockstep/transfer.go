package lockstep

import (
	"slices"
	"time"
)

const (
	chunkSize     = 1024
	maxChunkCount = 64
	// requestInterval is how often a request is repeated while no chunk arrives.
	requestInterval = 3 * FrameTime
	// downloadTimeout is how long a download may receive no chunk before it restarts.
	downloadTimeout = 2 * time.Second
	// minSnapshotInterval limits how often one peer can make this node encode a snapshot.
	minSnapshotInterval = 100 * time.Millisecond

	// maxProbeDelay is the longest wait before an empty reply checks for lost chunks.
	maxProbeDelay = 400 * time.Millisecond
	// initialWindow is the number of chunks in flight at the start of an upload.
	initialWindow = 2
	// maxQueueDelay is how far a chunk's round trip may exceed the minimum before the window
	// shrinks. Inputs share the queue, so their delay must stay under suspectTimeout.
	maxQueueDelay = 150 * time.Millisecond
)

// snapshotDownload is the receiver's state for one transfer. The receiver drives the transfer,
// so a stalled one costs the sender no traffic.
type snapshotDownload struct {
	source         *peerState // nil if there is no download
	epoch          Epoch      // the one expected; zero for any
	startedAt      Time
	lastProgressAt Time
	nextRequestAt  Time
	request        snapshotRequest
	chunks         [maxChunkCount][]byte
}

func (d *snapshotDownload) cancel() {
	*d = snapshotDownload{request: snapshotRequest{Attempt: d.request.Attempt}}
}

func (d *snapshotDownload) isInProgress(now Time) bool {
	return d.source != nil && now-d.lastProgressAt < downloadTimeout
}

// snapshotUpload is the sender's state for the last snapshot encoded for a peer.
//
// Every reply has a sequence number, and requests acknowledge the highest. A chunk is
// retransmitted only after a later reply has arrived without it. No timeout triggers that, so
// a link of any speed carries each chunk once unless it is lost.
type snapshotUpload struct {
	attempt      uint32
	encodedAt    Time
	chunks       []uploadChunk
	sequence     uint32 // of the last reply
	window       int    // the limit on chunks in flight
	minRoundTrip time.Duration
	lastReplyAt  Time
	probeDelay   time.Duration // the last round trip, up to maxProbeDelay
}

type uploadChunk struct {
	data     []byte
	sequence uint32 // of the reply that carries it; 0 unless it is in flight
	sentAt   Time
}

// RequestSnapshot starts or continues a download from the peer from, which must have called
// [Node.AddProvisionalPeer] for this node. Call it periodically until HasState is true.
func (n *Node) RequestSnapshot(from PeerID) {
	n.AddProvisionalPeer(from)
	n.startDownload(n.findPeer(from), Epoch{})
	n.sendSnapshotRequestIfDue()
}

// IsDownloading reports whether part of a snapshot has arrived and the rest is expected.
func (n *Node) IsDownloading() bool {
	return n.download.isInProgress(n.now) && n.download.request.ReceivedMask != 0
}

// startDownload requests a snapshot of epoch from peer, unless an equivalent download is
// making progress.
func (n *Node) startDownload(peer *peerState, epoch Epoch) {
	download := &n.download
	if download.isInProgress(n.now) && download.epoch == epoch && (download.source == peer || n.isReachable(download.source)) {
		return
	}
	*download = snapshotDownload{source: peer, epoch: epoch, startedAt: n.now, lastProgressAt: n.now, request: snapshotRequest{Attempt: download.request.Attempt + 1}}
	if epoch == n.epoch {
		download.request.DesyncFrame = n.desyncDetector.desyncFrame
	}
}

func (n *Node) sendSnapshotRequestIfDue() {
	if n.download.source != nil && n.now >= n.download.nextRequestAt {
		n.sendSnapshotRequest()
	}
}

func (n *Node) sendSnapshotRequest() {
	n.download.nextRequestAt = n.now + requestInterval - FrameTime/2
	n.enqueueMessage(n.download.source, controlMessage{Request: &n.download.request}.encode())
}

// serveSnapshot encodes a snapshot if request starts a new attempt, and sends as many missing
// chunks as the window allows.
func (n *Node) serveSnapshot(peer *peerState, request snapshotRequest) {
	upload := &peer.upload
	if upload.chunks == nil || request.Attempt != upload.attempt {
		if upload.chunks != nil && (n.now-upload.encodedAt < minSnapshotInterval || request.Attempt < upload.attempt) {
			return
		}
		*upload = snapshotUpload{attempt: request.Attempt, encodedAt: n.now, window: initialWindow, probeDelay: maxProbeDelay, minRoundTrip: peer.getRoundTrip()}
		for data := range slices.Chunk(n.encodeSnapshot(peer.id, request.DesyncFrame), chunkSize) {
			upload.chunks = append(upload.chunks, uploadChunk{data: data})
		}
	}
	inFlightCount := upload.handleAcks(request, n.now)
	for i := range upload.chunks {
		if chunk := &upload.chunks[i]; request.ReceivedMask>>i&1 == 0 && chunk.sequence == 0 && inFlightCount < upload.window {
			upload.sequence++
			chunk.sequence, chunk.sentAt = upload.sequence, n.now
			n.enqueueMessage(peer, controlMessage{Chunk: &snapshotChunk{Attempt: upload.attempt, Sequence: upload.sequence, Index: i, Count: len(upload.chunks), Data: chunk.data}}.encode())
			inFlightCount, upload.lastReplyAt = inFlightCount+1, n.now
		}
	}
	if n.now-upload.lastReplyAt > upload.probeDelay {
		// An empty reply reveals the loss of the last chunks in flight.
		upload.sequence, upload.lastReplyAt = upload.sequence+1, n.now
		n.enqueueMessage(peer, controlMessage{Chunk: &snapshotChunk{Attempt: upload.attempt, Sequence: upload.sequence}}.encode())
	}
}

// handleAcks marks the chunks that request shows as received or lost, and adjusts the window.
func (u *snapshotUpload) handleAcks(request snapshotRequest, now Time) (inFlightCount int) {
	for i := range u.chunks {
		switch chunk := &u.chunks[i]; {
		case chunk.sequence == 0:
		case request.ReceivedMask>>i&1 != 0:
			u.updateWindow(now - chunk.sentAt)
			chunk.sequence = 0
		case chunk.sequence < request.AckedSequence:
			chunk.sequence = 0
		default:
			inFlightCount++
		}
	}
	return inFlightCount
}

func (u *snapshotUpload) updateWindow(roundTrip time.Duration) {
	u.probeDelay = min(roundTrip, maxProbeDelay)
	if u.minRoundTrip == 0 || roundTrip < u.minRoundTrip {
		u.minRoundTrip = roundTrip
	}
	if roundTrip-u.minRoundTrip < maxQueueDelay {
		u.window++
	} else {
		u.window = max(u.window/2, 1)
	}
}

func (n *Node) receiveChunk(peer *peerState, chunk snapshotChunk) {
	download := &n.download
	if peer != download.source || chunk.Attempt != download.request.Attempt {
		return
	}
	download.request.AckedSequence = max(download.request.AckedSequence, chunk.Sequence)
	if chunk.Index < 0 || chunk.Index >= chunk.Count || chunk.Count > maxChunkCount || download.request.ReceivedMask>>chunk.Index&1 != 0 {
		return
	}
	download.chunks[chunk.Index], download.lastProgressAt = chunk.Data, n.now
	if download.request.ReceivedMask |= 1 << chunk.Index; download.request.ReceivedMask != 1<<chunk.Count-1 {
		n.sendSnapshotRequest()
		return
	}
	s, err := decodeSnapshot(slices.Concat(download.chunks[:]...))
	if err == nil && n.canInstallSnapshot(&s) {
		err = n.installSnapshot(s, download.request.DesyncFrame, n.now-download.startedAt)
	}
	if err != nil {
		n.game.HandleSnapshotError(download.source.id, err)
	}
	download.cancel()
}
