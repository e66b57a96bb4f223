// Package screen finds the columns of a user's database that a suite should not pass on,
// and makes a copy without them. A build works on that copy alone, so no tool, task or
// passage can have their values.
//
// It goes by names, and by the formats of values in a table's first rows. A secret
// in the middle of free text is not found.
package screen

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// sampleRows of a column's texts are looked at, within a table's first sampleWithin rows,
// and of each its first sampleLength characters.
const sampleRows, sampleWithin, sampleLength = 1000, 100_000, 2000

// Choice is the user's word on columns, each as TABLE.COLUMN in any letter case.
type Choice struct{ Keep, Drop []string }

// Finding is what one database holds.
type Finding struct {
	// Secret columns are to be left out. Personal ones stay, and are only named.
	Secret, Personal []*schema.Column
	// Chosen are the names of the [Choice] that the database has.
	Chosen []string

	db *schema.Database
	// virtual are the virtual tables to leave out. They keep their content in tables of
	// their own, in a form from which no one column can be taken.
	virtual []string
}

var (
	personalName = regexp.MustCompile(`(^| )(e ?mail|phone|telephone|mobile|fax|ssn|social security|passport|national id|tax id|iban|` +
		`(card|account|license|licence) (number|no)|credit card|dob|birth ?(date|day)|date of birth|address|street|salary|ip|diagnosis|` +
		`(first|last|full|given|family|middle|maiden|user|sur) ?name)( (address|number|no|line))? ?\d*$`)
	personalValue = regexp.MustCompile(`^([\w.+-]+@[\w-]+\.[\w.-]+|\d{3}-\d\d-\d{4})$`)
	identifier    = regexp.MustCompile(`^[\w.-]{1,64}$`)
	// jsonField finds the fields of a JSON text whose values are text.
	jsonField = regexp.MustCompile(`"([\w.-]{1,64})"\s*:\s*"([^"]+)`)
	sqlWord   = regexp.MustCompile(`\w+`)
)

// Find looks at every column of every table.
func Find(ctx context.Context, db *schema.Database, choice Choice) *Finding {
	tables, samples := slices.DeleteFunc(slices.Clone(db.Tables), func(t *schema.Table) bool { return t.View }), map[*schema.Column][]string{}
	for _, t := range tables {
		for _, c := range t.Columns {
			samples[c] = sample(ctx, db, c)
		}
	}
	f := judge(tables, samples, nil, choice)
	f.db = db
	f.findVirtual(ctx)
	return f
}

// judge takes the tainted columns for secret, whatever their names and values are.
func judge(tables []*schema.Table, samples map[*schema.Column][]string, tainted map[*schema.Column]bool, choice Choice) *Finding {
	f := &Finding{}
	chosen := func(names []string, c *schema.Column) bool {
		before := len(f.Chosen)
		for _, name := range names {
			if strings.EqualFold(name, c.String()) {
				f.Chosen = append(f.Chosen, name)
			}
		}
		return len(f.Chosen) > before
	}
	var rest []*schema.Column
	for _, t := range tables {
		settings := false
		for _, c := range t.Columns {
			settings = settings || slices.ContainsFunc(samples[c], func(text string) bool { return identifier.MatchString(text) && secret.Named(text) })
		}
		for _, c := range t.Columns {
			// In a table of settings, a row's name says what its value is.
			isSecret := tainted[c] || namedSecret(c) || slices.ContainsFunc(samples[c], holdsSecret) || settings && strings.HasSuffix(c.Words, "value")
			keep, drop := chosen(choice.Keep, c), chosen(choice.Drop, c)
			if drop || isSecret && !keep {
				f.Secret = append(f.Secret, c)
				continue
			}
			if !keep {
				rest = append(rest, c)
			}
			if personalName.MatchString(c.Words) || slices.ContainsFunc(samples[c], personalValue.MatchString) {
				f.Personal = append(f.Personal, c)
			}
		}
	}
	for _, c := range rest {
		for parent := c.Parent; parent != nil; parent = parent.Parent { // a foreign key has its parent's values
			if slices.Contains(f.Secret, parent) {
				f.Secret = append(f.Secret, c)
				break
			}
		}
	}
	f.Personal = slices.DeleteFunc(f.Personal, func(c *schema.Column) bool { return slices.Contains(f.Secret, c) })
	return f
}

// namedSecret reads a vague name with its table's, as in api_keys.value.
func namedSecret(c *schema.Column) bool {
	table := english.Singular(c.Table.Words)
	if slices.Contains([]string{"key", "value", "hash", "digest", "code"}, c.Words) && (secret.Named(table) || secret.Named(table+" "+c.Words)) {
		return true
	}
	return secret.Named(c.Name) || c.Words == "pass" && c.Affinity == schema.Text && strings.Contains(table, "user")
}

func holdsSecret(text string) bool {
	return secret.IsCredential(text) || slices.ContainsFunc(jsonField.FindAllStringSubmatch(text, -1), func(field []string) bool {
		return field[1] != "key" && secret.Is(field[1], field[2])
	})
}

// sample is empty for a column that cannot be read, which a build cannot use either.
func sample(ctx context.Context, db *schema.Database, c *schema.Column) (texts []string) {
	rows, _ := db.Rows(ctx, fmt.Sprintf(`SELECT substr(CAST(v AS TEXT), 1, %d) FROM (SELECT %s AS v FROM %s LIMIT %d) WHERE typeof(v) = 'text' LIMIT %d`,
		sampleLength, sqlite.Quote(c.Name), sqlite.Quote(c.Table.Name), sampleWithin, sampleRows), sampleRows)
	for _, row := range rows {
		text, _ := row[0].(string)
		texts = append(texts, text)
	}
	return texts
}

// findVirtual reads the statements, since a table of a module that we lack has no columns.
func (f *Finding) findVirtual(ctx context.Context) {
	rows, _ := f.db.Rows(ctx, `SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND rootpage = 0`, 1<<20)
	for _, row := range rows {
		name, _ := row[0].(string)
		sql, _ := row[1].(string)
		_, arguments, _ := strings.Cut(sql, "(")
		own := func(c *schema.Column) bool { return PartOf(c.Table.Name, name) }
		if slices.ContainsFunc(sqlWord.FindAllString(arguments, -1), secret.Named) || slices.ContainsFunc(f.Secret, own) || f.ReadBy(sql) != nil {
			f.virtual = append(f.virtual, name)
		}
	}
}

// shadows end the names of the tables in which FTS and R*Tree keep their content.
var shadows = []string{"", "_content", "_data", "_idx", "_docsize", "_config", "_segments", "_segdir", "_stat", "_node", "_rowid", "_parent"}

// PartOf reports whether a table is a virtual one, or holds its content.
func PartOf(table, virtual string) bool {
	suffix, ok := strings.CutPrefix(table, virtual)
	return ok && slices.Contains(shadows, suffix)
}

// ReadBy returns a secret column that a statement names along with its table, or nil.
func (f *Finding) ReadBy(sql string) *schema.Column {
	for _, c := range f.Secret {
		if mentions(sql, c.Name) > 0 && mentions(sql, c.Table.Name) > 0 {
			return c
		}
	}
	return nil
}

func mentions(sql, name string) int {
	return len(regexp.MustCompile(`(?i)(^|\W)`+regexp.QuoteMeta(strings.ToValidUTF8(name, ""))+`(\W|$)`).FindAllString(sql, -1))
}
