// Package telemetry is what a process tells its operators: metrics, probes and
// traces. Package logs has its logs.
//
// Counters belong to the process, as variables of the package that counts, and
// are registered only with the [Port] that serves them. So any number of roles
// can share a process, where they add up. State is read from a role at each scrape.
package telemetry
