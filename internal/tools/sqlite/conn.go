package sqlite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/tools"
)

// maxPrepared bounds a connection's kept statements. The largest domain has
// about 300; only statements built per call go beyond.
const maxPrepared = 512

const (
	errNotAQuery   = tools.Failure("the statement is not allowed: a tool can only SELECT from its own database")
	errOutOfMemory = tools.Failure("the query needs more than 256 MiB of memory")
)

// ErrCrashed is a fault and no failure, because its cause is not known.
var ErrCrashed = errors.New("SQLite gave up on the query, as it does on one that is nested too deeply or on a damaged database")

// conn is one connection and its prepared statements.
type conn struct {
	sqlite   *sqlite3.Conn
	prepared map[string]*statement
	// uses is of the statement that is being prepared.
	uses   Uses
	reader *reader
	jail   *jail
	clock  *Clock // nil on the real clock
}

type statement struct {
	*sqlite3.Stmt
	uses Uses
}

func connect(file File, pinned bool, tempBytes int64) (*conn, error) {
	r := &reader{file: file}
	raw, jail, err := openJail(r, tempBytes)
	if err != nil {
		return nil, err
	}
	c := &conn{sqlite: raw, reader: r, jail: jail, prepared: map[string]*statement{}}
	// Some of VAKRA's statements and BIRD's schemas put strings in double quotes.
	_, dml := raw.Config(sqlite3.DBCONFIG_DQS_DML, true)
	_, ddl := raw.Config(sqlite3.DBCONFIG_DQS_DDL, true)
	// The next two are SQLite's advice for files from strangers: sqlite.org/security.html.
	_, defensive := raw.Config(sqlite3.DBCONFIG_DEFENSIVE, true)
	_, distrust := raw.Config(sqlite3.DBCONFIG_TRUSTED_SCHEMA, false)
	raw.Limit(sqlite3.LIMIT_ATTACHED, 0)
	err = errors.Join(dml, ddl, defensive, distrust, raw.SetAuthorizer(c.onlyReads))
	if err == nil && pinned {
		c.clock, err = PinClock(raw, time.Time{})
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *conn) onlyReads(action sqlite3.AuthorizerActionCode, _, function, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_FUNCTION:
		c.uses.note(function)
		return sqlite3.AUTH_OK
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	}
	return sqlite3.AUTH_DENY
}

// catchPanic, when deferred, sets *err if a connection has reached its memory limit
// or overrun its stack, which the driver reports by panicking. A connection has a
// memory of its own, so nothing else is harmed if it is then closed.
func catchPanic(err *error) {
	switch r := recover(); {
	case r == nil:
	case fmt.Sprint(r) == "sqlite3: out of memory":
		*err = errOutOfMemory
	default:
		*err = fmt.Errorf("%w (%v)", ErrCrashed, r)
	}
}

func (c *conn) run(ctx context.Context, q Query, use func(*sqlite3.Stmt) error) (err error) {
	defer catchPanic(&err)
	return halting(ctx, c.sqlite, &c.reader.shield, func() error { return c.query(q, use) })
}

func (c *conn) query(q Query, use func(*sqlite3.Stmt) error) error {
	if c.clock != nil {
		c.clock.now = q.Now
	}
	stmt, err := c.prepare(q.SQL)
	if err != nil {
		return err
	}
	if q.Uses != nil {
		*q.Uses = stmt.uses
	}
	err = use(stmt.Stmt)
	_ = stmt.Reset() // it repeats the last step's error, which use has seen
	return err
}

func (c *conn) prepare(text string) (*statement, error) {
	if stmt, ok := c.prepared[text]; ok {
		return stmt, nil
	}
	if len(c.prepared) >= maxPrepared {
		c.forget()
	}
	c.uses = Uses{}
	stmt, tail, err := c.sqlite.PrepareFlags(text, sqlite3.PREPARE_PERSISTENT)
	switch {
	case err != nil:
		return nil, err
	case stmt == nil:
		return nil, tools.Failure("the statement is empty")
	case !stmt.ReadOnly(): // VACUUM does not ask the authorizer
		_ = stmt.Close()
		return nil, errNotAQuery
	}
	// A tail of spaces and comments prepares to nothing.
	if next, _, err := c.sqlite.Prepare(tail); next != nil || err != nil {
		_, _ = next.Close(), stmt.Close()
		if errors.Is(err, sqlite3.INTERRUPT) {
			return nil, err
		}
		return nil, tools.Failure("a tool runs one statement, and this has more")
	}
	c.prepared[text] = &statement{stmt, c.uses}
	return c.prepared[text], nil
}

func (c *conn) forget() {
	for _, stmt := range c.prepared {
		_ = stmt.Close() // it repeats the last step's error
	}
	clear(c.prepared)
}

func (c *conn) close() error {
	defer c.jail.close()
	return errors.Join(closeConn(c.sqlite), c.clock.Close())
}

// closeConn frees a connection's memory, which no garbage collector would.
//
// Statements are closed only if the driver asks for it. It does not after a panic
// has unwound through SQLite, when they are no longer safe to touch.
func closeConn(conn *sqlite3.Conn) error {
	if err := conn.Close(); !errors.Is(err, sqlite3.BUSY) {
		return err
	}
	for _, stmt := range slices.Collect(conn.Stmts()) {
		_ = closeStmt(stmt) // it repeats the last step's error
	}
	return conn.Close()
}

func closeStmt(stmt *sqlite3.Stmt) (err error) {
	defer catchPanic(&err)
	return stmt.Close()
}
