package convert_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type converted struct {
	t           *testing.T
	path, shown string
}

func try(t *testing.T, databases string, o convert.Options) (converted, error) {
	c := converted{t: t, path: filepath.Join(t.TempDir(), "out.sqlite")}
	found, err := input.Databases(databases, "")
	if err != nil {
		return c, err
	}
	result, err := convert.Run(t.Context(), found[0], c.path, o)
	var shown strings.Builder
	result.Report.Print(&shown, "it")
	c.shown = shown.String()
	return c, err
}

func run(t *testing.T, databases string, o convert.Options) converted {
	t.Helper()
	c, err := try(t, databases, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (c converted) bytes() string { return string(must(os.ReadFile(c.path))) }

// gives checks a statement's cells, all on one line.
func (c converted) gives(sql, want string) {
	c.t.Helper()
	conn := must(sqlite3.Open(c.path))
	defer conn.Close()
	rows, err := schema.Texts(conn, sql)
	if got := strings.Join(slices.Concat(rows...), " "); got != want || err != nil {
		c.t.Errorf("%s\ngives %s, %v\n want %s", sql, got, err, want)
	}
}

// holds checks a table's values, as SQL writes them.
func (c converted) holds(table string, want map[string]string) {
	c.t.Helper()
	for _, column := range slices.Sorted(maps.Keys(want)) {
		c.gives(fmt.Sprintf("SELECT quote(%q) FROM %q NOT INDEXED", column, table), want[column])
	}
}

func (c converted) shows(parts ...string) {
	c.t.Helper()
	for _, part := range parts {
		if !strings.Contains(c.shown, part) {
			c.t.Errorf("the report lacks %q:\n%s", part, c.shown)
		}
	}
}

const allLinks = `SELECT t.name || '.' || "from" || '>' || "table" FROM sqlite_schema t, pragma_foreign_key_list(t.name) ORDER BY 1`

func TestKeysAreInferredFromNamesAndValues(t *testing.T) {
	c := run(t, folder(t, map[string]string{
		"makers.csv":     "id,name,country,parent_id\n1,Acme,DE,\n2,Bolt,NA,1\n3,Cog,DE,1\n",
		"country.tsv":    "code\tname\nDE\tGermany\nNA\tNamibia\n",
		"Product.CSV":    "SKU,MakerID,price,stock\n12,1,100,1\nA7,2,9.5,2\nB1,2,20,3\n",
		"order.csv":      "order_id,first_maker_id,maker_id\n1,3,7\n2,3,8\n",
		"order_line.csv": "order_id,sku,n\n1,12,1\n2,12,1\n",
		"log.csv":        "id,text\n1,a\n1,b\n",
		"~$order.csv":    "\x00",
	}), convert.Options{})
	c.gives(allLinks, "Product.MakerID>makers makers.country>country makers.parent_id>makers order.first_maker_id>makers order_line.order_id>order order_line.sku>Product")
	c.gives("SELECT price FROM product ORDER BY price", "9.5 20.0 100.0")
	c.gives("PRAGMA foreign_key_check", "")
	c.shows("Product: 3 rows, key SKU (inferred)\n    SKU text, MakerID integer, price real, stock integer\n    MakerID refers to makers.id (inferred)",
		"maker_id is not linked to makers.id, which lacks the values of 2 rows", "log: 2 rows, no key", "id is not its key")
}

func TestParquetsTypesComeAlong(t *testing.T) {
	c := run(t, "testdata", convert.Options{})
	c.holds("kinds", map[string]string{
		"id": "1 2", "name": "'' NULL", "huge": "'18446744073709551615' '1'", "price": "-12.5 3.0", "share": "0.1 NULL", "half": "-1.5 NULL", "open": "1 0",
		"day": "'1969-12-31' NULL", "seen": "'2024-01-31 10:00:00.25' NULL", "at": "'09:30:00' NULL", "ref": "'00000000-0000-0000-0000-0000000000ff' NULL",
		"tags": `'["a<",null]' '[]'`, "sizes": "NULL '[1,2]'", "home_town": "'Ely' NULL", "old_text": "'plain' NULL",
	})
	c.holds("spark", map[string]string{"seen": "'2024-01-31 10:00:00.25'"})
	c.shows("extra is left out", "photo is left out", "huge is text")
	whole := string(must(os.ReadFile("testdata/kinds.parquet")))
	for _, damaged := range []string{whole[:len(whole)/2], whole[:4] + strings.Repeat("\xff", 400) + whole[404:]} {
		if _, err := try(t, folder(t, map[string]string{"t.parquet": damaged}), convert.Options{}); err == nil || !strings.Contains(err.Error(), "t.parquet cannot be read as Parquet") {
			t.Errorf("a damaged file gives %v", err)
		}
	}
}

func TestASampleKeepsKeysWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.sqlite")
	db := must(sqlite3.Open(path))
	defer db.Close()
	if err := db.Exec(`PRAGMA foreign_keys = OFF;
		CREATE TABLE n AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) SELECT i FROM n;
		CREATE TABLE region (code TEXT COLLATE NOCASE PRIMARY KEY) WITHOUT ROWID;
		CREATE TABLE buyer (id INTEGER PRIMARY KEY, at REFERENCES region, sponsor REFERENCES buyer, best REFERENCES sale (id));
		CREATE TABLE sale (id INTEGER PRIMARY KEY, who REFERENCES buyer, year, serial, UNIQUE (year, serial));
		CREATE TABLE line (y, s, FOREIGN KEY (y, s) REFERENCES sale (year, serial));
		CREATE TABLE visit (buyer_id INTEGER);
		CREATE VIEW sales AS SELECT * FROM sale; CREATE VIEW numbers AS SELECT i, 'unchosen' FROM n;
		INSERT INTO region VALUES ('N'), ('S'), ('unused');
		INSERT INTO buyer SELECT i, iif(i % 2, 'n', 's'), nullif(i / 50, 0), iif(i % 7, NULL, i) FROM n WHERE i <= 300;
		INSERT INTO sale SELECT i, 1 + i % 300, i % 3, i / 3 FROM n WHERE i <= 1500;
		INSERT INTO line SELECT year, serial FROM sale, n WHERE i <= 2;
		INSERT INTO visit SELECT 1 + i % 300 FROM n`); err != nil {
		t.Fatal(err)
	}
	o := convert.Options{Tables: []string{"REGION", "buyer", "s*", "line", "visit"}, SampleRows: 60}
	c := run(t, path, o)
	c.gives("PRAGMA foreign_key_check", "")
	c.gives("SELECT count(*) FROM sales", "60")
	c.gives("SELECT count(*) > count(DISTINCT buyer_id) FROM visit", "1")
	c.shows("buyer: 60 of 300 rows", "line: 60 of 3,000 rows", "region: 3 rows", "visit: 60 of", "y + s refers to sale.year + serial\n", "buyer_id refers to buyer.id (inferred)")
	if strings.Contains(c.bytes(), "unchosen") {
		t.Error("a view of a table that was not chosen is in the file")
	}
	if run(t, path, o).bytes() != c.bytes() {
		t.Error("one seed gives two samples")
	}
	if o.Seed++; run(t, path, o).bytes() == c.bytes() {
		t.Error("two seeds give one sample")
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	dir := folder(t, map[string]string{"big.csv": "", "small.csv": "a\n1\n"})
	if err := os.Truncate(filepath.Join(dir, "big.csv"), 17<<30); err != nil {
		t.Skip("needs sparse files:", err)
	}
	if _, err := try(t, dir, convert.Options{}); err == nil || !strings.Contains(err.Error(), "over the limit of 16 GiB") {
		t.Errorf("got %v", err)
	}
	run(t, dir, convert.Options{Tables: []string{"small"}}).shows("small: 1 row,")
}
