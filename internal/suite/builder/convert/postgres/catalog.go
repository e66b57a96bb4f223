package postgres

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// A partitioned table stands for its partitions, and an extension's tables are not the user's.
const listTables = `
SELECT c.oid, n.nspname, c.relname, c.relkind, row_security_active(c.oid),
	has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT'), parts.tuples, parts.pages * current_setting('block_size')::int8
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, LATERAL (
	SELECT sum(greatest(p.reltuples, 0)::int8) AS tuples, sum(greatest(p.relpages, 0)) AS pages FROM pg_class p
	WHERE p.relkind <> 'p' AND p.oid = ANY (c.oid || CASE WHEN c.relkind = 'p' THEN ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid)) END)) parts
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND NOT c.relispartition
	AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
ORDER BY n.nspname COLLATE "C", c.relname COLLATE "C"`

// A domain has its base type's output function, which therefore says how to read a value.
const listColumns = `
SELECT a.attnum, a.attname, format_type(a.atttypid, a.atttypmod), (SELECT proname FROM pg_proc WHERE oid = t.typoutput), has_column_privilege(a.attrelid, a.attnum, 'SELECT'),
	col_description(a.attrelid, a.attnum), (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum AND a.attgenerated <> '')
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid WHERE a.attrelid = %s AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`

const listKeys = `
SELECT conrelid, contype, array_to_string(conkey, ' '), confrelid, array_to_string(confkey, ' ')
FROM pg_constraint WHERE contype IN ('p', 'f') AND conparentid = 0 ORDER BY conrelid, conkey, conname COLLATE "C"`

const listReferred = `
SELECT pair.own, c.relname, a.attname FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) AS pair (own, other)
JOIN pg_class c ON c.oid = k.confrelid JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = pair.other WHERE k.conrelid = %s`

// listRead gives the columns that a view reads, through other views too.
const listRead = `
WITH RECURSIVE used (rel, col) AS (SELECT %s::oid, 0 UNION
	SELECT d.refobjid, d.refobjsubid FROM used JOIN pg_rewrite r ON r.ev_class = used.rel
	JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass)
SELECT rel::regclass::text, attname FROM used JOIN pg_attribute ON attrelid = rel AND attnum = col ORDER BY 1, 2`

type table struct {
	source.Table
	db        *Database
	oid, from string
	byNumber  map[string]*source.Column
	readers   map[*source.Column]reader
}

// Tables lists the tables of every schema that the user may read, and names the others.
// Views and foreign tables can take any time, so they come only on request.
func (d *Database) Tables(ctx context.Context) (tables []*source.Table, closed []string, _ error) {
	rows, err := d.texts(ctx, listTables)
	if err != nil {
		return nil, nil, fmt.Errorf("list the tables: %w; PostgreSQL 12 or later is needed", err)
	}
	keys, err := d.texts(ctx, listKeys)
	if err != nil {
		return nil, nil, fmt.Errorf("list the keys: %w", err)
	}
	surveyed := map[string]*table{}
	for _, row := range rows {
		if row[5] != "t" {
			closed = append(closed, row[1]+"."+row[2])
			continue
		}
		t := &table{db: d, oid: row[0], from: pgx.Identifier{row[1], row[2]}.Sanitize(), byNumber: map[string]*source.Column{}, readers: map[*source.Column]reader{}}
		t.Table = source.Table{Schema: row[1], Name: row[2], OnRequest: row[3] != "r" && row[3] != "p", Read: t.read}
		t.Rows, _ = strconv.ParseInt(row[6], 10, 64) // there is no estimate without partitions
		t.Size, _ = strconv.ParseInt(row[7], 10, 64)
		if row[3] == "r" { // a table that inherits from it is one of its own
			t.from = "ONLY " + t.from
		}
		if row[4] == "t" {
			t.Note("row-level security applies, so it has only the rows that this user may see")
		}
		t.Survey = func(ctx context.Context) error {
			surveyed[t.oid] = t
			err := t.survey(ctx)
			t.addKeys(keys, surveyed)
			return err
		}
		tables = append(tables, &t.Table)
	}
	return tables, closed, nil
}

func (t *table) survey(ctx context.Context) error {
	rows, err := t.db.texts(ctx, fmt.Sprintf(listColumns, t.oid))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row[4] != "t" {
			t.Note("%s is left out: this user may not read it", row[1])
			continue
		}
		r := readerOf(row[3])
		c := &source.Column{Name: row[1], Kind: r.kind, From: row[2], Declared: r.declared, Comment: row[5], Formula: row[6]}
		t.Columns, t.byNumber[row[0]], t.readers[c] = append(t.Columns, c), c, r
	}
	if !t.OnRequest {
		rows, err = t.db.texts(ctx, fmt.Sprintf(listReferred, t.oid))
		for _, row := range rows {
			if c := t.byNumber[row[0]]; c != nil {
				c.Refers = append(c.Refers, source.Place{Table: row[1], Column: row[2]})
			}
		}
		return err
	}
	rows, err = t.db.texts(ctx, fmt.Sprintf(listRead, t.oid))
	for _, row := range rows {
		if secret.Named(row[1]) {
			return fmt.Errorf("the view %s reads %s.%s, which looks secret, and could give it away under another name; make a view without it", t.Name, row[0], row[1])
		}
	}
	return err
}

// addKeys adds the table's key, and the links between it and the tables surveyed so far.
func (t *table) addKeys(keys [][]string, surveyed map[string]*table) {
	for _, key := range keys {
		child, parent := surveyed[key[0]], surveyed[key[3]]
		if child == t && key[1] == "p" {
			t.Key = t.numbered(key[2])
		} else if child != nil && parent != nil && (child == t || parent == t) {
			if from, to := child.numbered(key[2]), parent.numbered(key[4]); from != nil && to != nil {
				child.Links = append(child.Links, source.Link{From: from, Parent: &parent.Table, To: to})
			}
		}
	}
}

// numbered is nil if one of the columns cannot be read.
func (t *table) numbered(numbers string) (columns []*source.Column) {
	for number := range strings.FieldsSeq(numbers) {
		if t.byNumber[number] == nil {
			return nil
		}
		columns = append(columns, t.byNumber[number])
	}
	return columns
}
