// Package handler turns VAKRA's FastAPI handlers into declarative SQL tools.
//
// A handler's body is evaluated twice with symbols for its arguments and rows:
// once as if the statement found rows, and once as if it found none. What it
// passes to execute becomes the SQL and bindings, and what it returns becomes
// the two results. Nothing depends on a handler's name.
//
// A handler that the tool model cannot express is an error with its line, never
// a guess. The model does not tell fetchone from fetchall, except by the result.
package handler

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
)

// router is the variable that holds a module's routes, and app.py's application.
const router = pysrc.Name("app")

// Handler is one endpoint of a domain's module.
type Handler struct {
	Tool suite.SQLTool
	// Function is the Python name, which a few handlers do not share with their tool.
	Function string
	Path     string
}

// LongName is the name that FastAPI gives an endpoint with no operation_id.
// Older gold calls tools by it.
func (h *Handler) LongName() string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, h.Function+h.Path) + "_get"
}

// Translate returns the handlers of a domain's module, in file order. Their
// tools read the database named after the domain. An error is a [*pysrc.Error].
func Translate(source, domain string) ([]Handler, error) {
	module, err := pysrc.Parse(source)
	if err != nil {
		return nil, err
	}
	var handlers []Handler
	for _, stmt := range module {
		function, ok := stmt.Node.(pysrc.Func)
		if !ok || len(function.Decorators) == 0 {
			if err := checkNoRoutes(stmt); err != nil {
				return nil, err
			}
			continue
		}
		h, err := translate(function, domain)
		if err != nil {
			fault := located(stmt.Line, err)
			return nil, &pysrc.Error{Line: fault.Line, Problem: "handler " + function.Name + ": " + fault.Problem}
		}
		handlers = append(handlers, h)
	}
	return handlers, nil
}

// checkNoRoutes refuses a statement that may add or move routes, since passing
// over it would lose tools silently.
func checkNoRoutes(stmt pysrc.Stmt) error {
	switch node := stmt.Node.(type) {
	case pysrc.Opaque:
		if slices.Contains(node.Names, string(router)) {
			return node.Why
		}
	case pysrc.Assign:
		call, ok := node.Value.(pysrc.Call)
		if node.Name == string(router) && (!ok || len(call.Args)+len(call.Keywords) > 0) {
			return located(stmt.Line, errors.New("a router with options is not supported"))
		}
	case pysrc.Eval:
		if method, _, ok := routerCall(node.X); ok {
			return located(stmt.Line, fmt.Errorf("app.%s is not supported", method))
		}
	case pysrc.Func:
		if len(node.Decorators) > 0 {
			return located(stmt.Line, errors.New("a handler under a condition is not supported"))
		}
	case pysrc.If:
		for _, inner := range slices.Concat(node.Then, node.Else) {
			if err := checkNoRoutes(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

func translate(function pysrc.Func, domain string) (Handler, error) {
	h, err := route(function, domain)
	if err != nil {
		return h, err
	}
	for _, param := range function.Params {
		p, err := parameter(param)
		if err != nil {
			return h, fmt.Errorf("parameter %s: %w", param.Name, err)
		}
		h.Tool.Parameters = append(h.Tool.Parameters, p)
	}
	found, err := run(function.Body, h.Tool.Parameters, true)
	if err != nil {
		return h, err
	}
	none, err := run(function.Body, h.Tool.Parameters, false)
	if err != nil {
		return h, err
	}
	h.Tool.SQL, h.Tool.Bind = found.query.sql, found.query.bind
	h.Tool.Result, h.Tool.Empty = found.response, none.response
	return h, nil
}

// routerCall matches app.method(...).
func routerCall(x pysrc.Expr) (method string, call pysrc.Call, ok bool) {
	call, _ = x.(pysrc.Call)
	attribute, _ := call.Func.(pysrc.Attribute)
	owner, _ := attribute.X.(pysrc.Name)
	return attribute.Name, call, owner == router
}

// located gives err a line, unless it has a more exact one.
func located(line int, err error) *pysrc.Error {
	if exact, ok := errors.AsType[*pysrc.Error](err); ok {
		return exact
	}
	return &pysrc.Error{Line: line, Problem: err.Error()}
}
