// Package stats says how sure a score is, and whether a difference is real.
//
// The task is the unit: callers average a task's epochs into one [Task], since
// they share its difficulty and are not new samples. Every mean is the
// leaderboard's, the plain mean of the capabilities' weighted means.
//
// The package does no I/O and draws no random numbers, so the same tasks in the
// same order give the same figures. docs/reference/statistics.md has the formulas,
// and docs/benchmarks.md how they do in simulation.
package stats
