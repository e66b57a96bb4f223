// Package logs makes a process's logger, and leads the logs of its libraries
// into it. It stands apart from package telemetry so that storage can use it
// without metrics and traces.
package logs

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// New returns a logger of one line for each record, without the process's secrets.
// Errors name the flag.
func New(w io.Writer, format, level string) (*slog.Logger, error) {
	least, known := map[string]slog.Level{
		"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError,
	}[strings.ToLower(level)]
	if !known {
		return nil, fmt.Errorf("--log-level %q is not known; use debug, info, warn or error", level)
	}
	options := &slog.HandlerOptions{Level: least}
	switch strings.ToLower(format) {
	case "text":
		return slog.New(slog.NewTextHandler(secret.Lines(w), options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(secret.Lines(w), options)), nil
	}
	return nil, fmt.Errorf("--log-format %q is not known; use text or json", format)
}
