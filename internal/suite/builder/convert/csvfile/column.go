package csvfile

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// Reading is a way to read a column's cells.
type Reading string

// The readings that a user can ask for.
const (
	AsText       Reading = "text"
	DecimalPoint Reading = "decimal-point"
	DecimalComma Reading = "decimal-comma"
	DayFirst     Reading = "day-first"
	MonthFirst   Reading = "month-first"

	trueFalse Reading = "boolean"
)

// readings are tried on every cell. The first two are a pair, of which the cells may
// fit both and mean different things, and so are the next two.
var readings = [...]Reading{DecimalPoint, DecimalComma, DayFirst, MonthFirst, trueFalse}

// isNull is true of what databases write for NULL.
func isNull(cell string) bool { return cell == "" || cell == "NULL" || cell == `\N` }

// isGap is true of what stands for no value among numbers or dates. Among texts, NA may be Namibia.
func isGap(cell string) bool {
	switch strings.ToLower(cell) {
	case "-", "–", "—", "?", "na", "n/a", "nan", "nat", "null", "none", "inf", "-inf", "infinity", "-infinity", "0000-00-00", "0000-00-00 00:00:00",
		"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!":
		return true
	}
	return false
}

// parse gives a number, a [date], or 0 or 1.
func (r Reading) parse(cell string) (value any, unit rune, ok bool) {
	switch r {
	case DecimalPoint:
		return parseNumber(cell, '.')
	case DecimalComma:
		return parseNumber(cell, ',')
	case DayFirst, MonthFirst:
		if d, ok := parseDate(cell, r == DayFirst); ok {
			return d, 0, true
		}
	case trueFalse:
		if strings.EqualFold(cell, "true") {
			return int64(1), 0, true
		}
		return int64(0), 0, strings.EqualFold(cell, "false")
	}
	return nil, 0, false
}

type place struct {
	line int
	cell string
}

// tally is how one reading has fared in a column.
type tally struct {
	fits, misfits int
	misfit        place // the first
	unit          rune
	sum, largest  float64
	smallest      float64
	fractions     bool
	timed         bool
	shortYear     place
}

func asFloat(value any) float64 {
	if n, ok := value.(int64); ok {
		return float64(n)
	}
	f, _ := value.(float64)
	return f
}

func (t *tally) add(at place, value any, unit rune, ok bool) {
	if t.unit = cmp.Or(t.unit, unit); !ok || unit != 0 && unit != t.unit {
		t.misfit = cmp.Or(t.misfit, at)
		t.misfits++
		return
	}
	if d, ok := value.(date); ok {
		if t.timed = t.timed || d.timed; d.shortYear {
			t.shortYear = cmp.Or(t.shortYear, at)
		}
	}
	f := asFloat(value)
	if t.fits++; t.fits == 1 {
		t.smallest = f
	}
	t.sum, t.smallest, t.largest, t.fractions = t.sum+f, min(t.smallest, f), max(t.largest, f), t.fractions || f != math.Trunc(f)
}

// column is what a pass over the file has seen under one name.
type column struct {
	source.Column
	index   int
	cells   int
	gaps    int
	coded   bool // some digits have a leading zero
	tallies [len(readings)]tally
	// differs is, for each pair of readings, the first cell on which they disagree.
	differs [2]place
	reading Reading
	timed   bool
}

// hopeless is how many more misfits than fits end the trying of a reading.
const hopeless = 1000

func (c *column) see(line int, cell string) {
	if isNull(cell) {
		return
	}
	if c.cells++; (cell[0] < '1' || cell[0] > '9') && len(cell) < 20 && isGap(cell) {
		c.gaps++
		return
	}
	c.coded = c.coded || cell[0] == '0' && len(cell) > 1 && isDigits(cell)
	var before any
	for i, r := range readings {
		t := &c.tallies[i]
		if t.misfits > t.fits+hopeless {
			before = nil
			continue
		}
		value, unit, ok := r.parse(cell)
		if t.add(place{line, cell}, value, unit, ok); i%2 == 1 && value != before {
			c.differs[i/2] = cmp.Or(c.differs[i/2], place{line, cell})
		}
		before = value
	}
}

func (c *column) fits(i int) bool { return c.tallies[i].fits > 0 && c.tallies[i].misfits == 0 }

// sums reports whether a cell is the sum of those above it.
func (c *column) sums(cell string) bool {
	for i, r := range readings[:2] {
		if value, _, ok := r.parse(cell); ok && c.fits(i) && c.tallies[i].fits > 1 && math.Abs(asFloat(value)-c.tallies[i].sum) < 0.011 {
			return true
		}
	}
	return false
}

var (
	codeName = regexp.MustCompile(`(^| )(phone|telephone|mobile|fax|zip|zipcode|postcode|(zip|post|postal) code|isbn|ip|ip address|version)( number| no)?$`)
	dateName = regexp.MustCompile(`(^| )(date|at|on|dob|birthday)$|^date `)
)

// decide gives a column its reading: the user's, or the one that all its cells fit.
func (f *file) decide(c *column) {
	name, words := f.table.Name+"."+c.Name, english.Words(c.Name)
	fail := func(at place, problem string, fixes ...Reading) {
		var flags []string
		for _, r := range fixes {
			flags = append(flags, "--read-as '"+name+"="+string(r)+"'")
		}
		c.Problem = f.at(at.line).Errorf("%.40q in the column %s %s %s", at.cell, c.Name, problem, english.List(flags, "or"))
	}
	c.Kind, c.reading = source.Text, AsText
	asked := f.asked(name)
	if asked == AsText || asked == "" && (c.coded || codeName.MatchString(words)) {
		return
	}
	best := 0
	for i, r := range readings {
		if r == asked || readings[best] != asked && c.tallies[i].fits > c.tallies[best].fits {
			best = i
		}
	}
	t := &c.tallies[best]
	switch what := []string{"number", "date", "boolean"}[best/2]; {
	case t.misfits > 0 && (asked != "" || t.fits > t.misfits && (t.fractions || best/2 == 1)):
		fail(t.misfit, "is not a "+what+" as the others there are; mend or empty the cell, or give", AsText)
		return
	case t.misfits > 0 && t.fits > t.misfits:
		f.table.Note("%s is text, since the cell on line %d is no %s as most are", c.Name, t.misfit.line, what)
		return
	case !c.fits(best):
		return
	case t.shortYear.line > 0:
		fail(t.shortYear, "does not say its century; save the dates with years of four digits, or give", AsText)
	case asked == "" && best == 0 && dateName.MatchString(words) && t.smallest > 10_000 && t.largest < 70_000:
		c.Problem = f.at(f.header.line).Errorf("the column %s holds a spreadsheet's day numbers; format it as dates and save again, or give --read-as '%s=%s'", c.Name, name, DecimalPoint)
	case asked == "" && best < 4 && best%2 == 0 && c.fits(best+1) && c.differs[best/2].line > 0:
		at := c.differs[best/2]
		if chosen, ok := f.settle(best, at.cell); ok {
			best, t = chosen, &c.tallies[chosen]
		} else {
			fail(at, "can be read in two ways, and nothing in the file says which; give", readings[best], readings[best+1])
		}
	}
	c.reading, c.timed = readings[best], t.timed
	if c.Kind = []source.Kind{source.Number, source.Date, source.Boolean}[best/2]; t.timed {
		c.Kind = source.Moment
	}
	if best > 0 && best < 4 && c.differs[best/2].line > 0 {
		c.From = string(c.reading)
	}
	if t.unit != 0 {
		c.From = strings.TrimSpace(c.From + " " + string(t.unit))
	}
	if asked == "" && c.Kind == source.Number && t.fits > 2 && t.smallest > 36_500 && t.largest < 51_200 { // the years 2000 to 2040
		f.table.Note("%s is read as numbers; if they are a spreadsheet's days, format them as dates and save again", c.Name)
	}
	if c.gaps > 0 {
		f.table.Note("%s has NULL for cells such as n/a or #DIV/0!: %d of them", c.Name, c.gaps)
	}
}

// settle chooses between a pair of readings by the user's word on all files, or by the
// columns that fit only one of them. Failing that, 1.234 is what programs mean by it, unless
// semicolons show that the file is from where a comma is the decimal mark.
func (f *file) settle(first int, cell string) (int, bool) {
	var shown [2]bool
	for i := range shown {
		if f.asked(string(readings[first+i])) != "" {
			return first + i, true
		}
		for _, c := range f.columns {
			shown[i] = shown[i] || c.fits(first+i) && !c.fits(first+1-i) && !codeName.MatchString(english.Words(c.Name))
		}
	}
	if shown[1] && !shown[0] {
		return first + 1, true
	}
	return first, shown[0] && !shown[1] || first == 0 && f.comma != ';' && !strings.Contains(cell, ",")
}

// value converts a cell. It is false for one that the first pass cannot have seen.
func (c *column) value(cell string) (any, bool) {
	if isNull(cell) {
		return nil, true
	}
	if c.reading == AsText || c.Problem != nil {
		return cell, true
	}
	value, _, ok := c.reading.parse(cell)
	switch d, isDate := value.(date); {
	case !ok:
		return nil, isGap(cell)
	case isDate && c.timed:
		return source.Stamp(d.Time), true
	case isDate:
		return d.Format(time.DateOnly), true
	}
	return value, true
}
