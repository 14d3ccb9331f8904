// Package e2e tests and benchmarks the binary as players use it: in emulated terminals, over
// loopback UDP, and with the OpenSSH client.
//
// The benchmarks read /proc, so they need Linux. Run them on an idle machine:
//
//	go test ./tui/internal/e2e -run '^$' -bench . -timeout 1h
//
// With -baseline PATH, each benchmark also measures the binary at PATH. With -ssh PATH, tests
// and benchmarks use that OpenSSH client.
package e2e
