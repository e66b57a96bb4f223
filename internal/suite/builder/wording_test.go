package builder_test

import (
	"regexp"
	"strings"
	"testing"
)

// shop has what could make a question stiff, or a condition idle. The town is the client's, and all tracks have one brand.
const shop = `
CREATE TABLE brand (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE shipper (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE client (id INTEGER PRIMARY KEY, name TEXT, sector TEXT);
CREATE TABLE playlist (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE track (id INTEGER PRIMARY KEY, name TEXT, brand_id INTEGER REFERENCES brand, milliseconds INTEGER, reorder_level INTEGER, extras TEXT, writers TEXT);
CREATE TABLE playlist_track (playlist_id INTEGER REFERENCES playlist, track_id INTEGER REFERENCES track);
CREATE TABLE inventory (inventory_id INTEGER PRIMARY KEY, track_id INTEGER REFERENCES track);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, client_id INTEGER REFERENCES client, inventory_id INTEGER REFERENCES inventory, ship_via INTEGER REFERENCES shipper,
  invoice_date TEXT, due_date TEXT, town TEXT, total REAL);
CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 300) SELECT i, char(97 + i % 26, 97 + i / 26) AS w FROM c;
INSERT INTO brand SELECT i, 'B' || w FROM n WHERE i <= 6;
INSERT INTO shipper SELECT i, 'S' || w FROM n WHERE i <= 9;
INSERT INTO client SELECT i, 'C' || w, 'Q' || char(97 + i * i % 17) || 'x' FROM n WHERE i <= 40;
INSERT INTO playlist SELECT i, 'P' || w FROM n WHERE i <= 20;
INSERT INTO track SELECT i, 'T' || w, 1, 1000 + i * 37 % 101, 5 + i % 9 * 5, '{x' || (i % 9) || '}', 'W' || (i % 9) || iif(i % 4, '', ', W1') FROM n WHERE i <= 60;
INSERT INTO playlist_track SELECT DISTINCT 1 + i * i % 41 % 20, 1 + i * 7 % 60 FROM n WHERE i <= 130;
INSERT INTO inventory SELECT 500 + i, 1 + i * 11 % 60 FROM n WHERE i <= 90;
INSERT INTO invoice SELECT 7000 + i, 1 + i * i * i % 1009 % 40, 501 + i * i % 307 % 90, 1 + i * i % 101 % 9, date('2021-01-01', (i * 7 % 97) || ' days'),
  date('2021-06-01', (i * 5 % 83) || ' days'), 'V' || char(97 + i * i * i % 1009 % 40 % 13) || 'y', 10 + i * 13 % 311 / 4.0 FROM n;`

func TestGeneratedTasksHaveNoSchemaTalkAndNoIdleStep(t *testing.T) {
	b := build(t, unasked(t, shop, 100, 2, 3))
	var all strings.Builder
	for _, origin := range b.Tasks {
		task := b.tasks[strings.TrimPrefix(origin.Task, "apple_orchard-")]
		all.WriteString(task.Query + "\n")
		for _, sql := range origin.SQL {
			all.WriteString(origin.Task + " " + sql + "\n")
		}
		for _, c := range task.Calls {
			all.WriteString(c.Name + ": " + b.tools[c.Name].Description + "\n")
		}
	}
	for fault, pattern := range map[string]string{
		"a condition that all rows meet":     `WHERE .*"name" = 'Bba'`,
		"a range with an idle end":           `"reorder_level" BETWEEN (5 |\d+ AND 45)|"milliseconds" BETWEEN 100[01] `,
		"equality on a list or an array":     `"(extras|writers)" = `,
		"a hop through a date or a level":    `-3-.*"(\w+_date|reorder_level)" = `,
		"a choice among rows that all agree": `-3-\d+ .*"client_id".* LIMIT 1\n.*SELECT t."town"`,
		"a link table's rows":                `(?m)^[A-Z].*playlist track`,
		"the common part twice":              `than have|whose .* to those whose`,
		"a noun twice":                       `invoice's invoice|with an invoice date|inventory id of (that|the) \w+'s inventory|total.total|invoice id of each invoice `,
		"a unit for a quantity":              `number of milliseconds`,
		"padding":                            `Among all`,
		"a key's name for a noun":            `ship-via`,
	} {
		if found := regexp.MustCompile(`.*(` + pattern + `).*`).FindString(all.String()); found != "" {
			t.Errorf("there is %s: %s", fault, found)
		}
	}
	for _, want := range []string{"How many tracks does ", "duration in milliseconds", " dated ", "How many more ", "shipper", `"milliseconds" BETWEEN`, "get_combined_total"} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no task has %q", want)
		}
	}
}
