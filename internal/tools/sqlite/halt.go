package sqlite

import (
	"context"
	"errors"
	"reflect"
	"runtime/debug"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
)

// haltGrace is how long SQLite has to heed an interrupt by itself.
const haltGrace = time.Second

// errHalted is an interrupt after which the connection can only be closed.
var errHalted = errors.Join(sqlite3.INTERRUPT, errors.New("within one instruction"))

// Halting calls work, which uses conn, and stops it soon after ctx ends. The error is then
// a [sqlite3.INTERRUPT], and the connection may be fit only to be closed.
//
// SQLite heeds an interrupt only between its instructions, and one of those, such as instr
// or LIKE on megabytes of text, can take hours. But each connection has a memory of its own.
// With that made unreadable, the instruction's next step is a fault, which Go turns into a panic.
func Halting(ctx context.Context, conn *sqlite3.Conn, work func() error) error {
	return halting(ctx, conn, new(sync.Mutex), work)
}

// halting waits for shield before it halts. Code that is lent the connection's memory
// must hold it, if a fault could do harm there.
func halting(ctx context.Context, conn *sqlite3.Conn, shield sync.Locker, work func() error) (err error) {
	conn.SetInterrupt(ctx)
	defer conn.SetInterrupt(context.Background())
	memory := memoryOf(conn)
	var ended, halted bool // under shield
	defer context.AfterFunc(ctx, func() {
		awake.AfterFunc(haltGrace, func() {
			shield.Lock()
			defer shield.Unlock()
			halted = !ended && protect(memory, false) == nil
		})
	})()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		shield.Lock()
		defer shield.Unlock()
		if ended = true; halted {
			_ = recover()
			err = errors.Join(errHalted, protect(memory, true))
		}
	}()
	return work()
}

// memoryOf returns all that is reserved for a connection's memory, which never moves.
// The driver does not export it; every test of a query fails if it renames the fields.
func memoryOf(conn *sqlite3.Conn) []byte {
	memory := reflect.ValueOf(conn).Elem().FieldByName("wrp").Elem().FieldByName("Buf").Bytes()
	return memory[:cap(memory)]
}
