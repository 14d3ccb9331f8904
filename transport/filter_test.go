package transport

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/pion/dtls/v2"
	"github.com/pion/dtls/v2/pkg/protocol"
	"github.com/pion/dtls/v2/pkg/protocol/handshake"
	"github.com/pion/dtls/v2/pkg/protocol/recordlayer"

	"tanks/transport/internal/dtlsfilter"
)

func encodeRecord(content protocol.ContentType, epoch uint16, sequence uint64, body []byte) []byte {
	header := recordlayer.Header{ContentType: content, Version: protocol.Version1_2, Epoch: epoch, SequenceNumber: sequence, ContentLen: uint16(len(body))}
	raw, _ := header.Marshal()
	return append(raw, body...)
}

func encodeHandshakeRecord(message handshake.Type, messageSequence uint16, recordSequence uint64, body []byte) []byte {
	header := handshake.Header{Type: message, Length: uint32(len(body)), MessageSequence: messageSequence, FragmentLength: uint32(len(body))}
	raw, _ := header.Marshal()
	return encodeRecord(protocol.ContentTypeHandshake, 0, recordSequence, append(raw, body...))
}

const cleartextHeaderSize = recordlayer.HeaderSize + handshake.HeaderLength

// forgedRecords each close or stall a connection if they reach pion.
var forgedRecords = map[string][]byte{
	"cleartext fatal alert":      encodeRecord(protocol.ContentTypeAlert, 0, 1000, []byte{2, 40}),
	"cleartext close":            encodeRecord(protocol.ContentTypeAlert, 0, 1000, []byte{1, 0}),
	"cleartext application data": encodeRecord(protocol.ContentTypeApplicationData, 0, 1000, []byte("hi")),
	"late ChangeCipherSpec":      encodeRecord(protocol.ContentTypeChangeCipherSpec, 1, 1<<40, []byte{1}),
}

func TestForgedRecordsDoNotAffectAConnection(t *testing.T) {
	for name, forged := range forgedRecords {
		t.Run(name, func(t *testing.T) {
			runSimulation(t, func(t *testing.T, n *testNetwork) {
				host, guest := n.startPair()
				guest.Send(host.GetFingerprint(), []byte("cover"))
				time.Sleep(probeInterval)
				sent := n.filterSent(matchKind(dtlsfilter.KindEncrypted))
				for _, data := range [][]byte{forged, slices.Concat(sent[len(sent)-1].Data, forged)} {
					n.Inject(datagram{From: guest.GetLocalAddr(), To: host.GetLocalAddr(), Data: data})
					n.Inject(datagram{From: host.GetLocalAddr(), To: guest.GetLocalAddr(), Data: data})
				}
				assertNoLoss(t, time.Second, host, guest)

				// Control case: without the filter, the record must break the connection.
				host.mu.Lock()
				host.activeConns[guest.GetFingerprint()].muxed.enqueue(forged)
				host.mu.Unlock()
				if time.Sleep(roundTrip); probeFullMesh(host, guest) && len(n.filterSent(matchKind(dtlsfilter.KindClientHello))) == 1 {
					t.Error("the record no longer affects pion, so this case tests nothing")
				}
			})
		})
	}
}

func TestReplayedAndCorruptedDatagramsAreIgnored(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startPair()
		assertNoLoss(t, time.Second, host, guest)
		rng := rand.New(rand.NewPCG(1, 1))
		for _, d := range n.filterSent(matchAll) {
			n.Inject(d)
			for range 20 {
				corrupted := slices.Clone(d.Data)
				corrupted[rng.IntN(len(corrupted))] ^= 1 << rng.IntN(8)
				n.Inject(datagram{From: d.From, To: d.To, Data: corrupted})
				n.Inject(datagram{From: d.From, To: d.To, Data: d.Data[:rng.IntN(len(d.Data))]})
			}
			if time.Sleep(roundTrip); len(host.drainPackets())+len(guest.drainPackets()) > 0 {
				t.Fatal("a payload arrived a second time")
			}
			assertNoLoss(t, probeInterval, host, guest)
		}
	})
}

// captureJoinDatagrams returns the datagrams of one join, by kind.
func captureJoinDatagrams(t *testing.T) map[dtlsfilter.DatagramKind][]byte {
	datagrams := make(map[dtlsfilter.DatagramKind][]byte)
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		n.startPair()
		for _, d := range n.filterSent(matchAll) {
			s, _ := dtlsfilter.ClassifyDatagram(d.Data)
			datagrams[s] = d.Data
		}
	})
	return datagrams
}

func TestValidDatagramsPassTheFilter(t *testing.T) {
	datagrams := captureJoinDatagrams(t)
	if datagrams[dtlsfilter.KindInvalid] != nil || len(datagrams) != 7 {
		t.Errorf("a join has %d datagram kinds, expected 7 and no KindInvalid", len(datagrams))
	}
	if allocations := testing.AllocsPerRun(100, func() { dtlsfilter.ClassifyDatagram(datagrams[dtlsfilter.KindEncrypted]) }); allocations > 0 {
		t.Errorf("ClassifyDatagram allocates %v times", allocations)
	}
	// A fragment could make pion hold megabytes.
	fragment := slices.Clone(datagrams[dtlsfilter.KindClientHello])
	fragment[recordlayer.HeaderSize+1]++
	if s, _ := dtlsfilter.ClassifyDatagram(fragment); s != dtlsfilter.KindInvalid {
		t.Error("a fragment of a hello passed")
	}
}

func TestOnlyOneCipherSuiteIsAccepted(t *testing.T) {
	for suite, accepted := range map[dtls.CipherSuiteID]bool{
		dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256: true,
		dtls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA:    false,
		dtls.TLS_ECDHE_PSK_WITH_AES_128_CBC_SHA256:   false,
	} {
		var hello handshake.MessageClientHello
		if err := hello.Unmarshal(captureJoinDatagrams(t)[dtlsfilter.KindClientHello][cleartextHeaderSize:]); err != nil {
			t.Fatal(err)
		}
		hello.CipherSuiteIDs = []uint16{uint16(suite)}
		body, _ := hello.Marshal()
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host, client := n.startHost(), n.startNode("10.0.0.2:1")
			n.Inject(datagram{From: client.GetLocalAddr(), To: host.GetLocalAddr(), Data: encodeHandshakeRecord(handshake.TypeClientHello, 0, 0, body)})
			time.Sleep(probeInterval)
			if actual := len(n.filterSent(matchKind(dtlsfilter.KindHelloVerifyRequest))) > 0; actual != accepted {
				t.Errorf("%v accepted: %v", suite, actual)
			}
		})
	}
}

func TestHandshakeNeedsAClientCertificateAndTheExtendedSecret(t *testing.T) {
	for name, weaken := range map[string]func(*dtls.Config){
		"no certificate":     func(c *dtls.Config) { c.Certificates = nil },
		"no extended secret": func(c *dtls.Config) { c.ExtendedMasterSecret = dtls.DisableExtendedMasterSecret },
	} {
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
			weaken(guest.dtlsConfig)
			if _, err := guest.Join(t.Context(), host.GetLocalAddr(), testCode); !errors.Is(err, ErrHandshakeTimeout) {
				t.Errorf("with %s, Join = %v", name, err)
			}
		})
	}
}

// FuzzClassify also runs pion's parsers on whatever passes: a panic in them
// would be on pion's own goroutine, and end the program.
func FuzzClassify(f *testing.F) {
	for _, forged := range forgedRecords {
		f.Add(forged)
	}
	f.Add(encodeHandshakeRecord(handshake.TypeHelloVerifyRequest, 0, 0, []byte{0xfe, 0xfd, 1, 7}))
	f.Add(encodeHandshakeRecord(handshake.TypeClientHello, 0, 0, append(make([]byte, 34), 0, 0, 0, 2, 0xc0, 0x2b, 1, 0, 0, 4, 0, 23, 0, 0)))
	limiter := newHandshakeLimiter()
	f.Fuzz(func(t *testing.T, data []byte) {
		s, lastRecord := dtlsfilter.ClassifyDatagram(data)
		if s == dtlsfilter.KindInvalid {
			return
		}
		records, err := recordlayer.UnpackDatagram(data)
		if err == nil && !slices.Equal(records[len(records)-1], lastRecord) {
			t.Fatal("pion splits the datagram differently")
		}
		if s == dtlsfilter.KindClientHello || s == dtlsfilter.KindCookieHello {
			if hello, ok := dtlsfilter.ParseClientHello(data); ok {
				if _, reply := limiter.allowHandshake(dtlsfilter.KindCookieHello, hello, testAddr); len(reply) >= len(data) {
					t.Fatal("the reply is longer than the hello")
				}
			}
		}
	})
}

// FuzzTamperedJoin overwrites part of one handshake datagram. The client must retry and connect.
func FuzzTamperedJoin(f *testing.F) {
	for s := dtlsfilter.KindClientHello; s <= dtlsfilter.KindServerFinished; s++ {
		f.Add(uint8(s), uint16(cleartextHeaderSize+2), []byte{0xff, 0xff})
		f.Add(uint8(s), uint16(100), []byte{0, 0, 0})
	}
	f.Fuzz(func(t *testing.T, target uint8, offset uint16, patch []byte) {
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host, tampered := n.startHost(), false
			n.setDropFilter(func(d datagram) bool {
				if !tampered && matchKind(dtlsfilter.DatagramKind(target))(d) {
					tampered = true
					copy(d.Data[int(offset)%len(d.Data):], patch)
				}
				return false
			})
			guest := n.startNode("10.0.0.2:4000")
			if _, err := guest.Join(t.Context(), host.GetLocalAddr(), testCode); err != nil {
				guest.joinHost(host)
			}
			waitForFullMesh(t, probeInterval, host, guest)
		})
	})
}

// replaceClientRandom returns a copy of hello whose random depends on n.
func replaceClientRandom(hello []byte, n uint64) []byte {
	hello = slices.Clone(hello)
	binary.BigEndian.PutUint64(hello[cleartextHeaderSize+8:], n)
	return hello
}
