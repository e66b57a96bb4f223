package query

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

func library(t testing.TB) *schema.Database {
	path := filepath.Join(t.TempDir(), "library.sqlite")
	conn, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := conn.Exec(`
		CREATE TABLE author (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
		CREATE TABLE book (id INTEGER PRIMARY KEY, title TEXT, price REAL, pages INTEGER, author_id INTEGER REFERENCES author, editor_id INTEGER REFERENCES author);
		CREATE TABLE loan (id INTEGER PRIMARY KEY, book_id INTEGER REFERENCES book, day TEXT);
		INSERT INTO author VALUES (1, 'Ada', 'Peru'), (2, 'Bo', 'Chad');
		INSERT INTO book VALUES (1, 'Tides', 9.5, 300, 1, 2), (2, 'Dunes', 9.5, 120, 2, 1), (3, 'Ferns', 4, 80, 1, 1);
		INSERT INTO loan VALUES (1, 1, '2020-01-02'), (2, 1, '2021-03-04'), (3, 2, '2021-05-06')`); err != nil {
		t.Fatal(err)
	}
	db, err := schema.Open(context.Background(), path, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func parse(t *testing.T, db *schema.Database, sql string) *Query {
	t.Helper()
	q, err := Parse(db, sql, func(any) bool { return false })
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return q
}

func TestShapesAreEqualOnlyForTheSameQuery(t *testing.T) {
	db := library(t)
	base := parse(t, db, `SELECT title FROM book WHERE pages > 100 AND title <> 'x'`).Shape
	for sql, same := range map[string]bool{
		`select B.Title as t from "BOOK" b where (b.title != 'y') and b.pages > 7;`:  true,
		`SELECT title FROM book WHERE pages > 1.5 AND title <> "y"`:                  true,
		`SELECT title FROM book WHERE pages >= 100 AND title <> 'x'`:                 false,
		`SELECT title FROM book WHERE pages > 100 OR title <> 'x'`:                   false,
		`SELECT title FROM book WHERE price > 100 AND title <> 'x'`:                  false,
		`SELECT DISTINCT title FROM book WHERE pages > 100 AND title <> 'x'`:         false,
		`SELECT title FROM book WHERE pages > 100 AND title <> 'x' ORDER BY 1 DESC`:  false,
		`SELECT title FROM book WHERE pages > 100 AND NOT title <> 'x'`:              false,
		`SELECT title FROM book WHERE pages > 100 AND title <> 'x' COLLATE NOCASE`:   false,
		`SELECT title FROM book, author WHERE pages > 100 AND title <> 'x' LIMIT 10`: false,
	} {
		if got := parse(t, db, sql).Shape == base; got != same {
			t.Errorf("%s: same shape = %v", sql, got)
		}
	}
}

var wordings = map[string][2]string{
	`SELECT title FROM book WHERE pages BETWEEN 100 AND 200`: {
		"get_book_title_by_pages_range", "Returns the book title where the pages is from `min_pages` to `max_pages`. Reads book.",
	},
	`SELECT b.title FROM book b JOIN author a ON b.editor_id = a.id WHERE a.name LIKE 'Ad%'`: {
		"get_book_title_by_editor_name_prefix", "Returns the book title where the editor name starts with `editor_name_prefix`. Reads book joined with author (as the editor).",
	},
	`SELECT b.title FROM book b JOIN loan l ON l.book_id = b.id GROUP BY b.title ORDER BY count(l.book_id) DESC LIMIT 1`: {
		"get_book_title_with_most_loans", "Returns the book title, grouped by the book title, for the group with the highest number of loans. Reads book joined with loan.",
	},
	`SELECT CAST(sum(CASE WHEN country = 'Peru' THEN 1 ELSE 0 END) AS REAL) * 100 / count(*) FROM author`: {
		"get_percentage_by_country", "Returns (the number of authors where the country is `country`) times 100, divided by the number of authors. Reads author.",
	},
	`SELECT count(*) FROM loan WHERE strftime('%Y', day) = '2021'`: {
		"count_loans_by_day_year", "Returns the number of loans where the year of the day (as YYYY) is `day_year`. Reads loan.",
	},
	`SELECT title FROM book WHERE id NOT IN (SELECT book_id FROM loan)`: {
		"get_book_title", "Returns the book title where the book id is not among (the book id in loan). Reads book.",
	},
}

func TestAToolIsNamedAndDescribedFromItsStructure(t *testing.T) {
	db := library(t)
	for sql, want := range wordings {
		tool := NewEndpoint([]*Query{parse(t, db, sql)}, "library", english.Names{}).Tool
		if got := [2]string{tool.Name, tool.Description}; got != want {
			t.Errorf("%s:\n got %q\nwant %q", sql, got, want)
		}
	}
}

func TestALimitThatCutsByChanceIsATie(t *testing.T) {
	db := library(t)
	for sql, decided := range map[string]bool{
		`SELECT title FROM book ORDER BY pages DESC LIMIT 1`:                                          true,
		`SELECT title FROM book ORDER BY price DESC LIMIT 1`:                                          false,
		`SELECT title FROM book LIMIT 2`:                                                              false,
		`SELECT name FROM author WHERE id = (SELECT author_id FROM book ORDER BY price DESC LIMIT 1)`: false,
	} {
		rows, err := db.Rows(t.Context(), sql, 9)
		if err != nil {
			t.Fatal(err)
		}
		if err := parse(t, db, sql).CheckTies(t.Context(), rows, 9); decided && err != nil || !decided && !errors.Is(err, ErrTied) {
			t.Errorf("%s: CheckTies = %v; want decided = %v", sql, err, decided)
		}
	}
}

// Whatever runs must give a tool that providers accept, and the same rows with its own values put back.
func FuzzParse(f *testing.F) {
	for sql := range wordings {
		f.Add(sql)
	}
	f.Add(`WITH c AS (SELECT *, rank() OVER (ORDER BY price) r FROM book) SELECT c.* FROM c WHERE r = 1 AND title IN ('a', 'b')`)
	f.Add(`SELECT name FROM author WHERE id=-1 UNION SELECT title FROM book LEFT JOIN loan USING (id) ORDER BY 1 LIMIT 1, 2`)
	f.Add(`VALUES (1, 'a')`)
	db, name := library(f), regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)
	f.Fuzz(func(t *testing.T, sql string) {
		q, err := Parse(db, sql, func(any) bool { return true })
		if err != nil {
			return
		}
		rows, err := db.Rows(t.Context(), sql, 100)
		if err != nil {
			return
		}
		if tool := NewEndpoint([]*Query{q}, "library", english.Names{}).Tool; !name.MatchString(tool.Name) || tool.Description == "" {
			t.Errorf("the tool is %+v", tool)
		}
		if again, err := db.Rows(t.Context(), q.With(q.Values()), 100); err == nil && !reflect.DeepEqual(rows, again) {
			t.Errorf("%s gives %v; want %v", q.With(q.Values()), again, rows)
		}
	})
}

func TestSiblingsAreNamedByTheirComparisonOrTable(t *testing.T) {
	db, taken := library(t), english.Names{}
	for _, c := range [][3]string{
		{`SELECT title FROM book WHERE pages > 5`, "get_book_title_by_pages_above", "above_pages"},
		{`SELECT title FROM book WHERE pages >= 5`, "get_book_title_by_pages_at_least", "min_pages"},
		{`SELECT title FROM book WHERE 5 > pages`, "get_book_title_by_pages_below", "below_pages"},
		{`SELECT count(*) FROM loan WHERE day > '2021-01-01'`, "count_loans_by_day_after", "after_day"},
		{`SELECT count(*) FROM loan WHERE day <= '2021-01-01'`, "count_loans_by_day_until", "max_day"},
		{`SELECT max(pages) FROM book WHERE id = 1`, "get_highest_pages_by_book_id", "book_id"},
		{`SELECT max(pages) FROM book JOIN loan ON book.id = book_id WHERE book_id = 1`, "get_book_highest_pages_by_book_id", "book_id"},
	} {
		tool := NewEndpoint([]*Query{parse(t, db, c[0])}, "library", taken).Tool
		if got := [3]string{c[0], tool.Name, tool.Parameters[0].Name}; got != c {
			t.Errorf("got %q; want %q", got, c)
		}
	}
	if name := fit(strings.Repeat("long ", 20), []string{"fee"}, []string{"at most"}); len(name) > maxName || !strings.HasSuffix(name, "_at_most") {
		t.Errorf("a long name is cut to %s; want it to keep its comparison", name)
	}
}
