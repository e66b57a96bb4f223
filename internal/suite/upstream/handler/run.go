package handler

import (
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
)

// machine evaluates one path through a handler.
type machine struct {
	hasRows bool
	vars    map[string]value
	query   *query // set by execute
	fetched bool
	// response is the JSON that the handler returns: a template if hasRows.
	response string
}

// run evaluates a body for a statement that finds rows, or for one that finds none.
func run(body []pysrc.Stmt, params []suite.Parameter, hasRows bool) (*machine, error) {
	m := &machine{hasRows: hasRows, vars: map[string]value{"cursor": cursor{}}}
	for i := range params {
		m.vars[params[i].Name] = argument{&params[i]}
	}
	if err := m.block(body); err != nil {
		return nil, err
	}
	if m.response == "" {
		return nil, errors.New("it can end without a return")
	}
	return m, nil
}

// block runs statements until one of them returns.
func (m *machine) block(body []pysrc.Stmt) error {
	for _, stmt := range body {
		if err := m.statement(stmt.Node); err != nil {
			return located(stmt.Line, err)
		}
		if m.response != "" {
			break
		}
	}
	return nil
}

func (m *machine) statement(node any) (err error) {
	switch node := node.(type) {
	case pysrc.Eval:
		_, err = m.eval(node.X)
	case pysrc.Assign:
		m.vars[node.Name], err = m.eval(node.Value)
	case pysrc.If:
		err = m.branch(node)
	case pysrc.Return:
		err = m.respond(node.Value)
	case pysrc.Opaque:
		err = node.Why
	default:
		err = errors.New("a nested function is not supported")
	}
	return err
}

func (m *machine) branch(node pysrc.If) error {
	test, err := m.eval(node.Test)
	if err != nil {
		return err
	}
	holds, err := truth(test)
	if err != nil {
		return err
	}
	if holds {
		return m.block(node.Then)
	}
	return m.block(node.Else)
}

func (m *machine) respond(x pysrc.Expr) error {
	v, err := m.eval(x)
	if err != nil {
		return err
	}
	if !m.fetched {
		return errors.New("it returns without fetching any rows")
	}
	m.response, err = responseJSON(v, m.hasRows)
	return err
}

// cursorMethod allows one execute and then one fetch. So both paths through a
// handler run the same statement, since they can part only after the fetch.
func (m *machine) cursorMethod(name string, args []value) (v value, err error) {
	switch {
	case name == "execute" && m.query == nil && (len(args) == 1 || len(args) == 2):
		m.query, err = newQuery(args)
		return cursor{}, err
	case name != "fetchone" && name != "fetchall" || m.query == nil || m.fetched || len(args) > 0:
		return nil, fmt.Errorf("this cursor.%s is not supported: a tool is one execute and then one fetchone or fetchall", name)
	}
	m.fetched = true
	switch {
	case name == "fetchone" && m.hasRows:
		return row{}, nil
	case name == "fetchone":
		return constant{}, nil
	case m.hasRows:
		return rows{}, nil
	}
	return list{}, nil
}
