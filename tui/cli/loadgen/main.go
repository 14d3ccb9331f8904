// Command loadgen plays on a `tanks serve --ssh` of your own, and prints the key latency.
//
//	go run ./tui/cli/loadgen -players 400 -duration 1m 127.0.0.1:2222
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"time"

	"tanks/tui/internal/loadgen"
)

func main() {
	playerCount := flag.Int("players", 8, "the number of players who stay")
	churnCount := flag.Int("churn", 0, "the number of players who come and go, stall or are killed")
	duration := flag.Duration("duration", 30*time.Second, "how long to measure")
	flag.Parse()
	if log.SetFlags(0); flag.NArg() != 1 || *playerCount < 1 || *churnCount < 0 {
		log.Fatal("usage: loadgen [-players N] [-churn N] [-duration TIME] HOST:PORT")
	}
	group, err := loadgen.StartGroup(context.Background(), flag.Arg(0), *playerCount, true)
	if err != nil {
		log.Fatal(err)
	}
	group.Latencies.TakeSummary() // discards the samples of the ramp
	ctx, cancel := context.WithTimeout(context.Background(), *duration)
	defer cancel()
	visitCount, err := loadgen.RunChurn(ctx, flag.Arg(0), *churnCount)
	<-ctx.Done()
	fmt.Printf("key to screen: %+v; short visits: %d\n", group.Latencies.TakeSummary(), visitCount)
	if err := errors.Join(err, group.Close()); err != nil {
		log.Fatal(err)
	}
}
