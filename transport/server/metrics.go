package server

import (
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tanks/transport/relay"
)

// metrics has no label that a visitor controls, so its size is bounded.
type metrics struct {
	registry                 *prometheus.Registry
	visits, refusals, rounds *prometheus.CounterVec
	storageErrors            prometheus.Counter
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	factory := promauto.With(registry)
	addGauge := func(name, help string, readLocked func() int) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			return float64(readLocked())
		})
	}
	addCounters := func(name, help, label string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	addGauge("tanks_visitors", "Connected visitors.", func() int { return len(s.visitorsByName) })
	addGauge("tanks_rooms", "Open rooms, public and unlisted.", func() int { return len(s.rooms) })
	addGauge("tanks_players", "Visitors who have a seat.", func() (count int) {
		for _, r := range s.rooms {
			count += r.countSeatedLocked()
		}
		return count
	})
	return &metrics{
		registry:      registry,
		visits:        addCounters("tanks_visits_total", "Logins.", "transport"),
		refusals:      addCounters("tanks_refusals_total", "Refused logins.", "reason"),
		rounds:        addCounters("tanks_rounds_total", "Finished rounds.", "mode"),
		storageErrors: factory.NewCounter(prometheus.CounterOpts{Name: "tanks_storage_errors_total", Help: "Failed database and replay operations."}),
	}
}

// NewMetricsHandler returns a handler for /metrics and /healthz. s is nil if the process is only a relay.
func NewMetricsHandler(s *Server, getRelayStats func() relay.Stats) *http.ServeMux {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "tanks_relay_rooms", Help: "Private rooms that the relay knows."},
		func() float64 { return float64(getRelayStats().RoomCount) })
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "tanks_relay_bytes_total", Help: "Relayed payload bytes."},
		func() float64 { return float64(getRelayStats().RelayedBytes) })
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "tanks_relay_dropped_packets_total", Help: "Packets with no valid destination, or over a limit."},
		func() float64 { return float64(getRelayStats().DroppedPackets) })
	gatherers, serveHealthCheck := prometheus.Gatherers{registry}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }
	if s != nil {
		gatherers, serveHealthCheck = append(gatherers, s.metrics.registry), s.serveHealthCheck
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(gatherers, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	mux.HandleFunc("GET /healthz", serveHealthCheck)
	return mux
}

// serveHealthCheck passes despite a storage failure, because a restart would end the matches and free no space.
func (s *Server) serveHealthCheck(w http.ResponseWriter, _ *http.Request) {
	s.mutex.Lock()
	isClosed := s.isClosed
	s.mutex.Unlock()
	switch err := s.writeError.Load(); {
	case isClosed:
		http.Error(w, ErrShutdown.Error(), http.StatusServiceUnavailable)
	case err != nil && *err != nil:
		fmt.Fprintln(w, "degraded: the last write to disk failed")
	default:
		fmt.Fprintln(w, "ok")
	}
}
