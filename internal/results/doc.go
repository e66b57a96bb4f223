// Package results is the format of a run's output folder: its types, how a record
// becomes a line, and how the files are read. docs/reference/outputs.md describes every file
// and field.
//
// Package aggregate makes a [Summary] of episodes, and package writer fills a folder.
package results
