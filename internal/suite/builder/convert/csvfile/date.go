package csvfile

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// date is a cell that was read as one.
type date struct {
	time.Time
	// timed says that it is more than a day, and shortYear that its century is a guess.
	timed, shortYear bool
}

var (
	dateParts = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})([-/. ]|\. )(\d{1,2}|[A-Za-z]{3,9})(?:[-/. ]|[,.] )(\d{1,4})(?:(?:T|,? )(\d\d?:\d\d.*))?$`)
	timeParts = regexp.MustCompile(`^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?[ \x{202f}]?([AaPp][Mm])? ?(Z|UTC|GMT|([-+])(\d\d):?(\d\d)?)?$`)
)

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 is right for a part that is absent
	return n
}

// parseDate reads a date, with or without a time. dayFirst decides 01/02/2024.
func parseDate(cell string, dayFirst bool) (d date, ok bool) {
	if len(cell) < 6 || len(cell) > 48 {
		return d, false
	}
	if cell[4] == '-' && (len(cell) == len(time.DateOnly) || len(cell) == len(time.DateTime)) { // the usual ones, quickly
		if t, err := time.Parse(time.DateTime[:len(cell)], cell); err == nil {
			return date{Time: t, timed: t.Unix()%86400 != 0}, true
		}
	}
	parts := dateParts.FindStringSubmatch(cell)
	if parts == nil {
		return d, false
	}
	day, month, year := parts[1], parts[3], parts[4]
	switch {
	case len(day) == 4 && isDigits(day):
		day, year = year, day
	case !isDigits(day), isDigits(month) && !dayFirst:
		day, month = month, day
	}
	// 1.2.10 and 12-10-24 are more often versions and codes.
	if d.shortYear = len(year) == 2 && (parts[2] == "/" || !isDigits(month) || len(parts[1]+parts[3]) == 4 && parts[2] == "."); len(year) != 4 && !d.shortYear ||
		isDigits(month) && parts[2] == " " {
		return d, false
	}
	number := atoi(month)
	for m := time.January; number == 0 && m <= time.December; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(month)) {
			number = int(m)
		}
	}
	d.Time = time.Date(atoi(year), time.Month(number), atoi(day), 0, 0, 0, 0, time.UTC)
	if d.Day() != atoi(day) || int(d.Month()) != number {
		return d, false
	}
	if parts[5] == "" {
		return d, true
	}
	since, ok := parseTime(parts[5])
	d.Time, d.timed = d.Add(since), since != 0
	return d, ok
}

// parseTime gives the time since the day began in UTC.
func parseTime(text string) (time.Duration, bool) {
	parts := timeParts.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	hour := atoi(parts[1])
	if hour > 23 || parts[5] != "" && hour > 12 {
		return 0, false
	}
	if parts[5] != "" {
		if hour %= 12; strings.EqualFold(parts[5], "pm") {
			hour += 12
		}
	}
	minutes := hour*60 + atoi(parts[2]) - atoi(parts[7]+"1")*(atoi(parts[8])*60+atoi(parts[9]))
	return time.Duration(minutes*60+atoi(parts[3]))*time.Second + time.Duration(atoi((parts[4] + "000000000")[:9])), true
}
