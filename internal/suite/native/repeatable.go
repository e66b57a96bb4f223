package native

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// A script's random numbers and clock are fixed, because a domain's digest
// covers its database and gold answers are written against it.
var scriptNow = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func seedRandom(conn *sqlite3.Conn) error {
	const maxBlob = 16 << 20
	random := rand.NewChaCha8([32]byte{})
	return errors.Join(
		conn.CreateFunction("random", 0, sqlite3.INNOCUOUS, func(ctx sqlite3.Context, _ ...sqlite3.Value) {
			ctx.ResultInt64(int64(random.Uint64()))
		}),
		conn.CreateFunction("randomblob", 1, sqlite3.INNOCUOUS, func(ctx sqlite3.Context, args ...sqlite3.Value) {
			if args[0].Int64() > maxBlob {
				ctx.ResultError(sqlite3.TOOBIG)
				return
			}
			blob := make([]byte, max(args[0].Int64(), 1))
			_, _ = random.Read(blob) // it cannot fail
			ctx.ResultBlob(blob)
		}),
	)
}
