// Command load sends requests that were serialised beforehand, so that it costs far less than the
// server that it measures. `load calls` only sends commands. `load tables` also watches each seat.
//
// It reads a plan as JSON, connects and prints "ready". Each further JSON object starts a run, whose
// result it prints.
package main

import (
	"encoding/json"
	"log"
	"os"
	"syscall"
	"time"
)

func main() {
	map[string]func(*json.Decoder){"calls": runCalls, "tables": runTables}[os.Args[1]](json.NewDecoder(os.Stdin))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func report(began time.Time, cpu float64, latencies []float64) {
	must(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"seconds":   time.Since(began).Seconds(),
		"cpu":       cpuSeconds() - cpu,
		"latencies": latencies,
	}))
}
