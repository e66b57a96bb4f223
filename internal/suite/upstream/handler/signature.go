package handler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// route reads a handler's decorator, filling in what FastAPI would.
func route(function pysrc.Func, domain string) (Handler, error) {
	h := Handler{Function: function.Name, Tool: suite.SQLTool{Database: domain}}
	method, call, ok := routerCall(function.Decorators[0])
	if !ok || method != "get" || len(function.Decorators) > 1 || len(call.Args) != 1 {
		return h, errors.New("the only decorator supported is one app.get(PATH, ...)")
	}
	// Which modules a domain needs is told from their names alone, and that is
	// sound only while every path starts with its module's name.
	h.Path, _ = stringConst(call.Args[0])
	if prefix := "/v1/" + domain + "/"; !strings.HasPrefix(h.Path, prefix) || strings.Contains(h.Path, "{") {
		return h, fmt.Errorf("the path must be a string under %s with no parameters in it", prefix)
	}
	for _, keyword := range call.Keywords {
		switch text, ok := stringConst(keyword.Value); {
		case ok && keyword.Name == "operation_id":
			h.Tool.Name = text
		case ok && keyword.Name == "summary":
			h.Tool.Description = text
		case ok && keyword.Name == "description": // agents are shown the summary only
		default:
			return h, fmt.Errorf("this %s= of app.get is not supported", keyword.Name)
		}
	}
	h.Tool.Name = cmp.Or(h.Tool.Name, h.LongName())
	h.Tool.Description = cmp.Or(h.Tool.Description, title(function.Name))
	return h, nil
}

var parameterTypes = map[pysrc.Name]string{"str": suite.String, "int": suite.Integer, "float": suite.Number}

func parameter(param pysrc.Param) (suite.Parameter, error) {
	annotation, _ := param.Annotation.(pysrc.Name)
	p := suite.Parameter{Name: param.Name, Type: parameterTypes[annotation]}
	if p.Type == "" {
		return p, errors.New("the type must be str, int or float")
	}
	fallback := param.Default
	if call, ok := fallback.(pysrc.Call); ok {
		var err error
		if fallback, p.Description, err = queryOptions(call); err != nil {
			return p, err
		}
	}
	switch fallback := fallback.(type) {
	case nil, pysrc.Ellipsis:
	case pysrc.Const:
		p.Default = pyjson.Dumps(fallback.Value)
	default:
		return p, errors.New("the default must be a constant")
	}
	return p, nil
}

// queryOptions reads Query(default, description=...). The other options rename
// or constrain the parameter, which a tool cannot express.
func queryOptions(call pysrc.Call) (fallback pysrc.Expr, description string, err error) {
	if name, _ := call.Func.(pysrc.Name); name != "Query" || len(call.Args) > 1 {
		return nil, "", errors.New("the default must be a constant or Query(DEFAULT, description=...)")
	}
	if len(call.Args) == 1 {
		fallback = call.Args[0]
	}
	for _, keyword := range call.Keywords {
		switch text, ok := stringConst(keyword.Value); {
		case keyword.Name == "default":
			fallback = keyword.Value
		case ok && keyword.Name == "description":
			description = text
		default:
			return nil, "", fmt.Errorf("this %s= of Query is not supported", keyword.Name)
		}
	}
	return fallback, description, nil
}

func stringConst(x pysrc.Expr) (string, bool) {
	c, _ := x.(pysrc.Const)
	text, ok := c.Value.(string)
	return text, ok
}

// title spaces a function's name and capitalises it as Python's str.title does:
// after any character that is no letter, digits included.
func title(name string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		wasInWord := inWord
		inWord = unicode.IsLetter(r)
		switch {
		case r == '_':
			return ' '
		case wasInWord:
			return unicode.ToLower(r)
		}
		return unicode.ToTitle(r)
	}, name)
}
