package upstream

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// universeOf reads the arguments of initialize_active_data, which gold and the
// mapping file both hold. Aliases keep their order, since it decides the order
// of columns and rows.
func universeOf(arguments any) (universe suite.Universe, err error) {
	object, _ := arguments.(*pyjson.Object)
	aliases, _ := object.Value("alias_to_table_dict").(*pyjson.Object)
	if aliases.Len() == 0 {
		return universe, errors.New(`want the tables in "alias_to_table_dict"`)
	}
	for alias, v := range aliases.All() {
		names, _ := v.(*pyjson.Object)
		table := textOf(names.Value("original_table_name"))
		if table == "" {
			return universe, fmt.Errorf(`alias %q has no "original_table_name"`, alias)
		}
		prefix := cmp.Or(textOf(names.Value("modified_table_name")), table)
		universe.Tables = append(universe.Tables, suite.UniverseTable{Alias: textOf(alias), Table: table, Prefix: prefix})
	}
	if universe.Joins, err = joinsOf(object.Value("condition_sequence")); len(universe.Joins) == 0 {
		// With nothing to join on, upstream loads each table and keeps the last.
		universe.Tables = universe.Tables[len(universe.Tables)-1:]
		if universe.Tables[0].Alias == "" {
			universe.Tables[0].Prefix = ""
		}
	}
	return universe, err
}

// joinsOf drops each condition's kind, as upstream does: all joins are inner.
func joinsOf(v any) ([]suite.Join, error) {
	conditions, ok := v.([]any)
	if !ok && v != nil {
		return nil, errors.New(`"condition_sequence" must be a list`)
	}
	var joins []suite.Join
	for i, condition := range conditions {
		sides, _ := condition.([]any)
		if len(sides) < 2 {
			return nil, fmt.Errorf(`condition %d must be a list such as ["T1.id", "T2.id", "INNER"]`, i+1)
		}
		joins = append(joins, suite.Join{Left: textOf(sides[0]), Right: textOf(sides[1])})
	}
	return joins, nil
}
