package screen

import (
	"context"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Ahead is [Find] for tables that are in no SQLite file yet, so that their secret columns
// need never be written to one. It returns those columns too.
func Ahead(ctx context.Context, tables []*source.Table, choice Choice) (*Finding, map[*source.Column]bool, error) {
	var described []*schema.Table
	twins, samples, tainted := map[*source.Column]*schema.Column{}, map[*schema.Column][]string{}, map[*schema.Column]bool{}
	for _, t := range tables {
		texts, err := firstTexts(ctx, t)
		if err != nil {
			return nil, nil, err
		}
		table := &schema.Table{Name: t.Name, Words: english.Words(t.Name)}
		for _, c := range t.Columns {
			twin := &schema.Column{Table: table, Name: c.Name, Words: english.Words(c.Name)}
			if c.Kind == source.Text {
				twin.Affinity = schema.Text
			}
			twins[c], samples[twin], table.Columns = twin, texts[c], append(table.Columns, twin)
			// What it refers to may be in a table that was not chosen.
			tainted[twin] = slices.ContainsFunc(c.Refers, func(to source.Place) bool {
				return namedSecret(&schema.Column{Table: &schema.Table{Words: english.Words(to.Table)}, Name: to.Column, Words: english.Words(to.Column)}) &&
					!slices.ContainsFunc(choice.Keep, to.Is) || slices.ContainsFunc(choice.Drop, to.Is)
			})
		}
		described = append(described, table)
	}
	for _, t := range tables {
		for _, link := range t.Links {
			for i, c := range link.From {
				if from, to := twins[c], twins[link.To[i]]; from.Parent == nil && to.Root() != from {
					from.Parent = to
				}
			}
		}
	}
	f := judge(described, samples, tainted, choice)
	for _, t := range tables {
		for _, c := range t.Columns {
			tainted[twins[c]] = tainted[twins[c]] || c.Formula != "" && f.ReadBy(t.Name+" "+c.Formula) != nil
		}
	}
	f = judge(described, samples, tainted, choice)
	secret := map[*source.Column]bool{}
	for c, twin := range twins {
		secret[c] = slices.Contains(f.Secret, twin)
	}
	return f, secret, nil
}

// firstTexts reads further only for the columns that are often NULL.
func firstTexts(ctx context.Context, t *source.Table) (map[*source.Column][]string, error) {
	texts := map[*source.Column][]string{}
	for _, limit := range []int{sampleRows, sampleWithin} {
		columns := slices.DeleteFunc(slices.Clone(t.Columns), func(c *source.Column) bool {
			return c.Kind != source.Text && c.Kind != source.JSON && c.Kind != source.Bytes || len(texts[c]) == sampleRows
		})
		if len(columns) == 0 {
			break
		}
		for _, c := range columns {
			texts[c] = nil
		}
		rows := 0
		err := t.Read(ctx, columns, limit, func(row []any) error {
			for i, c := range columns {
				text, ok := row[i].(string)
				if data, isBytes := row[i].([]byte); isBytes {
					text, ok = string(data), true
				}
				if ok && len(texts[c]) < sampleRows {
					texts[c] = append(texts[c], strings.Clone(text[:min(len(text), sampleLength)]))
				}
			}
			rows++
			return nil
		})
		if err != nil || rows < limit {
			return texts, err
		}
	}
	return texts, nil
}

// Add takes in what [Ahead] found, once the copy is made.
func (f *Finding) Add(ahead *Finding) {
	f.Secret, f.Chosen = slices.Concat(ahead.Secret, f.Secret), slices.Concat(ahead.Chosen, f.Chosen)
}
