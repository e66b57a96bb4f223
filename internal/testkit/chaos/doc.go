// Package chaos tests the cluster's guarantees under faults, in the way of etcd's
// robustness tests: it starts real processes, keeps traffic on them, injects
// faults, records what clients and the model saw, and checks that history.
//
// Package plan draws the faults, package history holds the rules, and this one
// does the I/O, on Linux. The tests that call it are in cmd/vakra, whose test
// binary is the command. See docs/internals/guarantees.md.
package chaos
