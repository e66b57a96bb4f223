package localetcd

import (
	"fmt"
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/vakra-cluster/vakra/internal/machine/openfiles"
)

// quietLogger says nothing but etcd's last words. etcd ends the process through its
// logger when it cannot write, as on a full disk, and cannot go on after that.
func quietLogger(dir string) *zap.Logger {
	return zap.New(zapcore.NewNopCore(), zap.WithFatalHook(lastWords{dir}), zap.WithPanicHook(lastWords{dir}))
}

type lastWords struct{ dir string }

func (w lastWords) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	why := fmt.Errorf("etcd stopped in %s: %s", w.dir, entry.Message)
	for _, field := range fields {
		if cause, ok := field.Interface.(error); ok {
			why = fmt.Errorf("%w: %w", why, cause)
		}
	}
	fmt.Fprintf(os.Stderr, "\nvakra: %v\nNo finished episode is lost; mend that, and run the command again with the same --out\n", openfiles.Explain(why))
	os.Exit(1)
}
