// Package results turns a run's episodes into its output folder and its
// leaderboard. docs/outputs.md describes every file and field.
//
// A fault never becomes a score: an episode that the infrastructure lost, or
// that nobody has played or judged yet, is left out of every rate and widens
// the agent's bounds instead.
//
// Episodes stream through. What stays in memory is a few counters for each
// task, and the viewer's capped sample.
//
// The caller sees to it that a folder has one [Writer] at a time.
package results
