package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/serdes"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

const scriptTimeLimit = time.Minute

// scriptMemory holds the database and, while it is copied out, a cache of it.
const scriptMemory = 512 << 20

// scriptRun is one run of a script, on a database in memory.
type scriptRun struct {
	conn     *sqlite3.Conn
	stepping bool // a statement is running, as opposed to being compiled
}

// build runs a script, which errors call name, and returns the database file
// that it makes. The same script gives the same bytes, and touches no file.
func build(name, script string, limit time.Duration) ([]byte, error) {
	if skipBlank(script) == "" {
		return nil, fmt.Errorf("%s is empty; give it CREATE TABLE and INSERT statements", name)
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	conn, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), scriptMemory), ":memory:")
	if err != nil {
		return nil, fmt.Errorf("build %s: %w", name, err)
	}
	defer conn.Close()
	clock, err := sqlite.PinClock(conn, scriptNow)
	if err != nil {
		return nil, fmt.Errorf("build %s: %w", name, err)
	}
	defer clock.Close()

	run := &scriptRun{conn: conn}
	// Foreign keys are off, as in the sqlite3 shell, so tables may be filled in any order.
	err = conn.Exec("PRAGMA temp_store = MEMORY; PRAGMA foreign_keys = OFF")
	if err := errors.Join(err, conn.SetAuthorizer(run.authorize), seedRandom(conn)); err != nil {
		return nil, fmt.Errorf("build %s: %w", name, err)
	}

	// place is where the last bytes of the script begin.
	place := func(last int) yamlfile.Pos {
		return yamlfile.Pos{File: name, Line: 1 + strings.Count(script[:len(script)-last], "\n")}
	}
	begun := 0
	for rest := skipBlank(script); rest != ""; {
		statement, after := cutStatement(rest)
		if conn.GetAutocommit() {
			begun = len(rest)
		}
		if err := sqlite.Halting(ctx, conn, func() error { return run.exec(statement) }); err != nil {
			left := len(rest)
			if syntax, ok := errors.AsType[*sqlite3.Error](err); ok && syntax.SQL() != "" && strings.HasSuffix(statement, syntax.SQL()) {
				left = len(after) + len(syntax.SQL())
			}
			return nil, place(left).Errorf("%s", explainScript(err, statement, limit))
		}
		rest = skipBlank(after)
	}
	if !conn.GetAutocommit() {
		return nil, place(begun).Errorf("this transaction is never committed; end the script with COMMIT")
	}
	data, err := serdes.Serialize(conn, "main")
	if err != nil {
		return nil, fmt.Errorf("build %s: %w", name, err)
	}
	return data, nil
}

func (r *scriptRun) exec(statement string) (err error) {
	// The driver panics when a connection reaches its memory limit.
	defer func() {
		if cause := recover(); cause != nil {
			if fmt.Sprint(cause) != "sqlite3: out of memory" {
				panic(cause)
			}
			err = sqlite3.NOMEM
		}
	}()
	r.stepping = false
	stmt, tail, err := r.conn.Prepare(statement)
	if stmt == nil || err != nil {
		return err
	}
	r.stepping = true
	err = stmt.Exec()
	_ = stmt.Close() // it repeats the last step's error
	if err == nil && skipBlank(tail) != "" {
		return r.exec(tail)
	}
	return err
}

// filePragmas could make SQLite use temporary files.
var filePragmas = []string{"temp_store", "temp_store_directory", "data_store_directory"}

func (r *scriptRun) authorize(action sqlite3.AuthorizerActionCode, subject, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch {
	// As it runs, VACUUM attaches a nameless database, and VACUUM INTO its file.
	case action == sqlite3.AUTH_ATTACH && (subject != "" || !r.stepping):
		return sqlite3.AUTH_DENY
	case action == sqlite3.AUTH_PRAGMA && slices.Contains(filePragmas, strings.ToLower(subject)):
		return sqlite3.AUTH_IGNORE
	}
	return sqlite3.AUTH_OK
}

func explainScript(err error, statement string, limit time.Duration) string {
	const prebuild = "build the database yourself and save it as " + databaseFile
	switch {
	case errors.Is(err, sqlite3.INTERRUPT):
		return fmt.Sprintf("the script was stopped here after %s; look for an endless recursion, or %s", limit, prebuild)
	case errors.Is(err, sqlite3.NOMEM):
		return fmt.Sprintf("the script needs more than %d MiB of memory; %s", scriptMemory>>20, prebuild)
	case errors.Is(err, sqlite3.AUTH):
		return "a script cannot use other files; remove the ATTACH or VACUUM INTO, or " + prebuild
	case statement[0] == '.':
		return "this is a command of the sqlite3 shell, not SQL; remove it, or " + prebuild
	}
	return sqliteMessage(err) + "; the script must be SQLite's SQL, each statement ending in a semicolon"
}

// sqliteMessage leaves out the driver's prefix, which tells a reader nothing.
func sqliteMessage(err error) string {
	message := strings.TrimPrefix(strings.TrimPrefix(err.Error(), "sqlite3: "), "SQL logic error: ")
	// After a quote that is never closed, the message holds the rest of the text.
	message, _, _ = strings.Cut(message, "\n")
	return fmt.Sprintf("%.300s", message)
}
