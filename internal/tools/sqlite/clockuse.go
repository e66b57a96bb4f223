package sqlite

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"
)

var clockUse = regexp.MustCompile(`(?i)['"](now|subsec|subsecond|localtime|utc)['"]|current_(date|time)` +
	// A date function whose time is left out.
	`|(date|time|julianday|unixepoch)\s*\(\s*\)|strftime\s*\(('[^']*'|"[^"]*"|[^,'"()]|\([^()]*\))*\)`)

// Uses says which functions a statement calls, itself or through a view, that can give
// another result each time.
type Uses struct{ Chance, Dates bool }

func (u *Uses) note(function string) {
	function = strings.ToLower(function)
	_, isDate := dateFunctions[function]
	u.Chance, u.Dates = u.Chance || function == "random" || function == "randomblob", u.Dates || isDate
}

// MayReadClock reports whether a statement's text could ask for the current
// time or the machine's time zone. [DB.MayReadClock] also sees into views.
func MayReadClock(sql string) bool {
	return clockUse.MatchString(sql)
}

// MayReadClock reports whether a statement could ask for the current time or the
// machine's time zone, itself or through any of the database's views. It does
// not see a "now" that is stored in a table or put together by the statement.
func (db *DB) MayReadClock(ctx context.Context, sql string) (bool, error) {
	if MayReadClock(sql) {
		return true, nil
	}
	if known := db.clockViews.Load(); known != nil {
		return *known, nil
	}
	found := false
	views := Query{SQL: "SELECT sql FROM sqlite_schema WHERE type = 'view'", TimeLimit: time.Minute}
	err := db.Each(ctx, views, nil, func(view *sqlite3.Stmt) error {
		found = found || MayReadClock(view.ColumnText(0))
		return nil
	})
	if err == nil {
		db.clockViews.Store(&found)
	}
	return found, err
}

// NeedsClock reports whether a date function, given this text, could read the
// current time or the machine's time zone.
func NeedsClock(text string) bool {
	return isNow(text) || isSubsecond(text) || isZone(text)
}

func isNow(text string) bool { return strings.EqualFold(text, "now") }

// isSubsecond finds the one modifier that may stand in place of the time.
func isSubsecond(text string) bool {
	return strings.EqualFold(text, "subsec") || strings.EqualFold(text, "subsecond")
}

func isZone(text string) bool {
	return strings.EqualFold(text, "localtime") || strings.EqualFold(text, "utc")
}
