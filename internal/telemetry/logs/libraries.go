package logs

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/grpclog"
)

// shared is global because gRPC's logger is, and a store does not know its role.
var shared atomic.Pointer[slog.Logger]

// Share makes log the logger of every [Library]. Until then they are silent.
func Share(log *slog.Logger) { shared.Store(log) }

// Library is a library's name, and its logger: it has the methods that Badger
// asks for. What a library calls information is of use only for debugging.
type Library string

func (l Library) write(level slog.Level, text func() string) {
	if log := shared.Load(); log != nil && log.Enabled(context.Background(), level) {
		log.Log(context.Background(), level, strings.TrimSpace(text()), "library", string(l))
	}
}

func (l Library) printf(level slog.Level, format string, args []any) {
	l.write(level, func() string { return fmt.Sprintf(format, args...) })
}

// Errorf logs an error.
func (l Library) Errorf(format string, args ...any) { l.printf(slog.LevelError, format, args) }

// Warningf logs a warning.
func (l Library) Warningf(format string, args ...any) { l.printf(slog.LevelWarn, format, args) }

// Infof logs at the debug level.
func (l Library) Infof(format string, args ...any) { l.printf(slog.LevelDebug, format, args) }

// Debugf logs nothing: Badger has several such lines for every write.
func (Library) Debugf(string, ...any) {}

// CaptureGRPC makes gRPC a [Library]. It must be called before any other use of gRPC.
func CaptureGRPC() { grpclog.SetLoggerV2(grpcLogger{"grpc"}) }

// grpcLogger puts warnings at the debug level too. There is one each second for
// every peer that has gone, and a call that fails carries the same reason.
type grpcLogger struct{ Library }

func (g grpcLogger) print(level slog.Level, args []any) {
	g.write(level, func() string { return fmt.Sprintln(args...) })
}

func (g grpcLogger) Info(args ...any)                    { g.print(slog.LevelDebug, args) }
func (g grpcLogger) Infoln(args ...any)                  { g.print(slog.LevelDebug, args) }
func (g grpcLogger) Warning(args ...any)                 { g.print(slog.LevelDebug, args) }
func (g grpcLogger) Warningln(args ...any)               { g.print(slog.LevelDebug, args) }
func (g grpcLogger) Warningf(format string, args ...any) { g.Infof(format, args...) }
func (g grpcLogger) Error(args ...any)                   { g.print(slog.LevelError, args) }
func (g grpcLogger) Errorln(args ...any)                 { g.print(slog.LevelError, args) }
func (g grpcLogger) Fatalln(args ...any)                 { g.Fatal(args...) }
func (g grpcLogger) Fatalf(format string, args ...any)   { g.Fatal(fmt.Sprintf(format, args...)) }

// V refuses the verbose levels, at which gRPC prints frames and their headers.
func (grpcLogger) V(level int) bool { return level <= 0 }

func (g grpcLogger) Fatal(args ...any) {
	g.Error(args...)
	fmt.Fprintln(os.Stderr, args...) // the log may be a file
	os.Exit(1)
}
