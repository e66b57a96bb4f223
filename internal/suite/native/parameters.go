package native

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// parameterName fits after a colon in SQL and in every provider's schema.
var parameterName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)

var parameterTypes = []string{suite.String, suite.Integer, suite.Number}

type parameterEntry struct {
	At          yamlfile.Pos
	Name        string         `yaml:"name,required"`
	Type        string         `yaml:"type"`
	Description string         `yaml:"description"`
	Default     *yamlfile.Node `yaml:"default"`
}

func readParameters(entries []parameterEntry) ([]suite.Parameter, error) {
	var parameters []suite.Parameter
	lines := map[string]int{}
	for _, e := range entries {
		p := suite.Parameter{Name: e.Name, Type: cmp.Or(e.Type, suite.String), Description: strings.TrimSpace(e.Description)}
		switch {
		case !parameterName.MatchString(p.Name):
			return nil, e.At.Errorf("%.80q cannot be a parameter's name; use at most 64 ASCII letters, digits and _, starting with a letter", p.Name)
		case lines[p.Name] != 0:
			return nil, e.At.Errorf("parameter %q is already defined on line %d; rename or remove one", p.Name, lines[p.Name])
		case !slices.Contains(parameterTypes, p.Type):
			return nil, e.At.Errorf("parameter %q has the unknown type %q; %s", p.Name, p.Type, nearest.Hint(p.Type, parameterTypes))
		}
		lines[p.Name] = e.At.Line
		if e.Default != nil {
			var value any // a null default binds NULL
			if !e.Default.IsNull() {
				var err error
				if value, err = typedValue(e.Default, "the default of "+p.Name, p.Type); err != nil {
					return nil, err
				}
			}
			p.Default = pyjson.Dumps(value)
		}
		parameters = append(parameters, p)
	}
	return parameters, nil
}

// typedValue reads a node that is not null by the parameter's type rather than
// by its looks, so 007 is "007" for a string and 7 for an integer.
func typedValue(n *yamlfile.Node, what, parameterType string) (any, error) {
	switch parameterType {
	case suite.Integer:
		return decodeAs[int64](n, what)
	case suite.Number:
		if whole, ok := n.Value().(int64); ok {
			return whole, nil
		}
		return decodeAs[float64](n, what)
	}
	return decodeAs[string](n, what)
}

func decodeAs[T any](n *yamlfile.Node, what string) (T, error) {
	var value T
	err := n.DecodeAs(what, &value)
	return value, err
}
