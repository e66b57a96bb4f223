package handler

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
)

func (m *machine) eval(x pysrc.Expr) (value, error) {
	switch x := x.(type) {
	case nil: // a slice's missing bound
		return constant{}, nil
	case pysrc.Const:
		return constant{x.Value}, nil
	case pysrc.Name:
		if v, ok := m.vars[string(x)]; ok {
			return v, nil
		}
		return nil, fmt.Errorf("%s is neither a parameter nor a local variable", x)
	case pysrc.Sequence:
		return m.sequence(x)
	case pysrc.Dict:
		return m.dict(x)
	case pysrc.Comprehension:
		return m.comprehension(x)
	case pysrc.Call:
		return m.call(x)
	case pysrc.FString:
		return m.apply(format, x...)
	case pysrc.Index:
		return m.apply(index, x.X, x.At)
	case pysrc.Slice:
		return m.apply(slice, x.X, x.From, x.To)
	case pysrc.Not:
		return m.apply(not, x.X)
	case pysrc.Binary:
		return m.apply(binary[x.Op], x.X, x.Y)
	case pysrc.Conditional:
		return m.conditional(x)
	}
	return nil, errors.New("this kind of expression is not supported")
}

// apply evaluates the operands from left to right and gives them to op.
func (m *machine) apply(op operator, operands ...pysrc.Expr) (value, error) {
	values := make([]value, len(operands))
	for i, x := range operands {
		var err error
		if values[i], err = m.eval(x); err != nil {
			return nil, err
		}
	}
	return op(values)
}

func (m *machine) sequence(x pysrc.Sequence) (value, error) {
	out := list{}
	for _, item := range x {
		starred, unpack := item.(pysrc.Starred)
		if unpack {
			item = starred.X
		}
		v, err := m.eval(item)
		if err != nil {
			return nil, err
		}
		members, ok := list{v}, true
		if unpack {
			members, ok = spread(v)
		}
		if !ok {
			return nil, errors.New("only a list can be unpacked with *")
		}
		out = append(out, members...)
	}
	return out, nil
}

func (m *machine) dict(x pysrc.Dict) (value, error) {
	out := dict{}
	for _, e := range x {
		key, ok := stringConst(e.Key)
		if !ok {
			return nil, errors.New("a dict's keys must be string constants")
		}
		v, err := m.eval(e.Value)
		if err != nil {
			return nil, err
		}
		out = append(out, entry{key, v})
	}
	return out, nil
}

func (m *machine) call(x pysrc.Call) (value, error) {
	if len(x.Keywords) > 0 {
		return nil, fmt.Errorf("the keyword argument %s= is not supported", x.Keywords[0].Name)
	}
	switch f := x.Func.(type) {
	case pysrc.Name:
		if _, shadowed := m.vars[string(f)]; shadowed {
			return nil, fmt.Errorf("%s is a variable here, and cannot be called", f)
		}
		return m.apply(func(args []value) (value, error) { return builtin(string(f), args) }, x.Args...)
	case pysrc.Attribute:
		return m.apply(func(args []value) (value, error) {
			if is[cursor](args[0]) {
				return m.cursorMethod(f.Name, args[1:])
			}
			return stringMethod(f.Name, args[0], args[1:])
		}, slices.Concat([]pysrc.Expr{f.X}, x.Args)...)
	}
	return nil, errors.New("only a builtin or a method can be called")
}

// conditional picks a side if the test is known now. Otherwise it must be the
// idiom that replaces a NULL cell.
func (m *machine) conditional(x pysrc.Conditional) (value, error) {
	test, err := m.eval(x.Test)
	if err != nil {
		return nil, err
	}
	if null, ok := test.(nullTest); ok {
		return m.apply(null.choose, x.Then, x.Else)
	}
	holds, err := truth(test)
	if err != nil {
		return nil, err
	}
	if holds {
		return m.eval(x.Then)
	}
	return m.eval(x.Else)
}

func (m *machine) comprehension(x pysrc.Comprehension) (value, error) {
	over, err := m.eval(x.Over)
	if err != nil {
		return nil, err
	}
	l := new(loop)
	switch over := over.(type) {
	case list:
		if len(over) == 0 {
			return over, nil
		}
	case rows:
		item, err := m.loopBody(x, row{loop: l})
		return each{loop: l, over: over, item: item}, err
	case numbered:
		item, err := m.loopBody(x, list{rowIndex{l, over.start}, row{loop: l}})
		return each{loop: l, item: item}, err
	case items:
		item, err := m.loopBody(x, piece{l})
		if err != nil {
			return nil, err
		}
		if c, ok := item.(converted); ok && over.to == "" {
			item, over.to = c.of, c.to
		}
		if p, ok := item.(piece); ok && p.loop == l {
			return over, nil
		}
	}
	return nil, errors.New("a comprehension must run over the rows, or convert the pieces of a split")
}

// loopBody evaluates a comprehension's item for one element. Its variables do
// not outlive it.
func (m *machine) loopBody(x pysrc.Comprehension, element value) (value, error) {
	members := list{element}
	if len(x.Targets) > 1 {
		members, _ = element.(list)
	}
	if len(members) != len(x.Targets) {
		return nil, errors.New("only the pairs of enumerate can be unpacked in a comprehension")
	}
	outer := m.vars
	defer func() { m.vars = outer }()
	m.vars = maps.Clone(outer)
	for i, name := range x.Targets {
		m.vars[name] = members[i]
	}
	return m.eval(x.Item)
}
