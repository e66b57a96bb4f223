package sqlite

import (
	"errors"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// Clock replaces a connection's date functions, because the driver has no way to
// set the time. Each replacement puts the pinned time in place of "now" and has
// the real function, on a second connection, do the work. Local time is UTC, so
// that every machine gives the same answer.
type Clock struct {
	now      time.Time
	real     *sqlite3.Conn
	prepared map[string]*sqlite3.Stmt
}

// dateFunction says which arguments of a function are times, and so can be "now".
type dateFunction struct {
	real        string
	first, last int
}

var dateFunctions = map[string]dateFunction{
	"date":              {"date", 0, 0},
	"time":              {"time", 0, 0},
	"datetime":          {"datetime", 0, 0},
	"julianday":         {"julianday", 0, 0},
	"unixepoch":         {"unixepoch", 0, 0},
	"strftime":          {"strftime", 1, 1},
	"timediff":          {"timediff", 0, 1},
	"current_date":      {"date", 0, 0},
	"current_time":      {"time", 0, 0},
	"current_timestamp": {"datetime", 0, 0},
}

// PinClock makes now the current time on conn. The caller closes the clock.
func PinClock(conn *sqlite3.Conn, now time.Time) (*Clock, error) {
	second, err := sqlite3.Open(":memory:")
	if err != nil {
		return nil, err
	}
	p := &Clock{now: now, real: second, prepared: map[string]*sqlite3.Stmt{}}
	for name, f := range dateFunctions {
		err = errors.Join(err, conn.CreateFunction(name, -1, sqlite3.DETERMINISTIC|sqlite3.INNOCUOUS,
			func(ctx sqlite3.Context, args ...sqlite3.Value) {
				if err := p.call(ctx, f, args); err != nil {
					ctx.ResultError(err)
				}
			}))
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// pin returns the arguments for the real function.
func (p *Clock) pin(f dateFunction, args []sqlite3.Value) []any {
	now := p.now.UTC().Format("2006-01-02 15:04:05.000Z")
	var values []any
	for i, arg := range args {
		value := copyValue(arg)
		text, _ := value.(string)
		switch isTime := i >= f.first && i <= f.last; {
		case isTime && isNow(text):
			value = now
		case isTime && isSubsecond(text) && f.first == f.last:
			values = append(values, now)
		case isTime && isSubsecond(text): // timediff takes no modifiers
			value = now
		case i > f.last && isZone(text):
			value = "+0 seconds"
		}
		values = append(values, value)
	}
	if len(args) == f.first { // a time that is left out means now
		values = append(values, now)
	}
	return values
}

// copyValue takes a value out of its connection, since two share no memory.
// Date functions read a blob as text.
func copyValue(v sqlite3.Value) any {
	switch v.Type() {
	case sqlite3.NULL:
		return nil
	case sqlite3.INTEGER:
		return v.Int64()
	case sqlite3.FLOAT:
		return v.Float()
	}
	return v.Text()
}

func (p *Clock) call(ctx sqlite3.Context, f dateFunction, args []sqlite3.Value) error {
	values := p.pin(f, args)
	text := "SELECT " + f.real + "(" + strings.TrimPrefix(strings.Repeat(",?", len(values)), ",") + ")"
	stmt := p.prepared[text]
	if stmt == nil {
		var err error
		if stmt, _, err = p.real.Prepare(text); err != nil {
			return err
		}
		p.prepared[text] = stmt
	}
	defer func() { _ = stmt.Reset() }() // it repeats the step's error
	if err := Bind(stmt, values); err != nil {
		return err
	}
	if !stmt.Step() {
		return stmt.Err()
	}
	switch stmt.ColumnType(0) {
	case sqlite3.NULL:
		ctx.ResultNull()
	case sqlite3.INTEGER:
		ctx.ResultInt64(stmt.ColumnInt64(0))
	case sqlite3.FLOAT:
		ctx.ResultFloat(stmt.ColumnFloat(0))
	default:
		ctx.ResultText(stmt.ColumnText(0))
	}
	return nil
}

// Close frees the clock, after which its connection must not use a date
// function. A nil clock has nothing to free.
func (p *Clock) Close() error {
	if p == nil {
		return nil
	}
	return closeConn(p.real)
}
