package testkit

import (
	"flag"
	"log"
	"os"
	"testing"
)

// RunSeeded is the TestMain of a package with property tests. It fixes their
// seed, unless -rapid.seed gives another.
func RunSeeded(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	os.Exit(m.Run())
}
