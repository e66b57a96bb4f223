// Package sqlite runs read-only statements on a SQLite database that is given
// as bytes to read, so the same code serves a plain file and chunks in Badger.
//
// A statement can read that database and nothing else: it cannot write, attach
// or change settings. Each connection has at most 256 MiB of memory and 2 GiB of
// temporary files, and a process runs a bounded number of statements at a time.
//
// What a statement does wrong is a [tools.Failure]. A database that cannot be
// read is a plain error.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/tools"
)

// File is a database's content, which must not change.
type File interface {
	io.ReaderAt
	Size() int64
}

// maxTempBytes bounds the temporary files of one query.
const maxTempBytes = 2 << 30

// slots bounds the process's memory for queries. There are several per core so
// that a few heavy queries do not make the light ones wait.
var slots = make(chan struct{}, 4*runtime.GOMAXPROCS(0))

// DB is a pool of connections to one database. It is safe for concurrent use.
type DB struct {
	file      File
	tempBytes int64
	// clockViews is whether any view may read the clock; nil until that is known.
	clockViews atomic.Pointer[bool]

	mu   sync.Mutex
	idle map[bool][]*conn // by whether the connection's clock is pinned
}

// Open makes file available for queries. Nothing is read until the first.
func Open(file File) *DB {
	return &DB{file: file, tempBytes: maxTempBytes, idle: map[bool][]*conn{}}
}

// Close closes the connections. No query may be in progress.
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	var errs []error
	for _, conns := range db.idle {
		for _, c := range conns {
			errs = append(errs, c.close())
		}
	}
	clear(db.idle)
	return errors.Join(errs...)
}

// Check reads the schema, which finds a file that is no database or is cut short.
func (db *DB) Check(ctx context.Context) error {
	query := Query{SQL: "SELECT count(*) FROM sqlite_schema", TimeLimit: time.Minute}
	return db.Run(ctx, query, (*sqlite3.Stmt).Exec)
}

// Query is one statement and how to run it.
type Query struct {
	SQL string
	// TimeLimit starts once the statement has a connection, and does not count the
	// time that it shares a core with other statements.
	TimeLimit time.Duration
	// Now, unless zero, is the current time for date functions. Pinning it slows
	// them down, so set it only where [DB.MayReadClock] or, for an argument,
	// [NeedsClock] says so.
	Now time.Time
	// Uses, if set, is filled in once the statement is prepared.
	Uses *Uses
}

// Run prepares the query and hands it to use, to bind and step. The statement is
// valid only until use returns.
func (db *DB) Run(ctx context.Context, q Query, use func(*sqlite3.Stmt) error) error {
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-slots }()
	c, err := db.take(!q.Now.IsZero())
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	limited, stop := queryTime.limit(ctx, q.TimeLimit)
	defer stop()
	start := time.Now()
	err = c.run(limited, q, use)
	unread, full := c.reader.err, c.jail.full
	// A connection never gives memory back, so one that worked hard is not kept.
	db.release(c, unread != nil || full || errors.Is(err, errOutOfMemory) || errors.Is(err, ErrCrashed) || errors.Is(err, errHalted) || time.Since(start) > time.Second)

	var code sqlite3.ErrorCode
	switch {
	case unread != nil:
		return fmt.Errorf("read the database: %w", unread)
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case full:
		return tools.Failf("the query needs more than %d MiB of temporary files", db.tempBytes>>20)
	case !errors.As(err, &code):
		return err
	case code == sqlite3.INTERRUPT:
		return Stopped(q.TimeLimit)
	case code == sqlite3.AUTH:
		return errNotAQuery
	case code == sqlite3.ERROR, code == sqlite3.MISMATCH, code == sqlite3.TOOBIG, code == sqlite3.RANGE:
		return tools.Failure(err.Error())
	}
	return fmt.Errorf("read the database: %w", err)
}

func (db *DB) take(pinned bool) (*conn, error) {
	db.mu.Lock()
	if idle := db.idle[pinned]; len(idle) > 0 {
		defer db.mu.Unlock()
		db.idle[pinned] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	db.mu.Unlock()
	return connect(db.file, pinned, db.tempBytes)
}

func (db *DB) release(c *conn, discard bool) {
	db.mu.Lock()
	defer db.mu.Unlock()
	pinned := c.clock != nil
	if discard || len(db.idle[pinned]) >= cap(slots)/2 {
		_ = c.close() // it only read, so nothing can be lost
		return
	}
	db.idle[pinned] = append(db.idle[pinned], c)
}

// Stopped is the failure of a query that ran for its whole time limit.
func Stopped(limit time.Duration) error { return tools.Failf("the query was stopped after %s", limit) }
