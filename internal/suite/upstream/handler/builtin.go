package handler

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// builtin calls one of Python's functions.
func builtin(name string, args []value) (value, error) {
	var v value
	switch {
	case name == "enumerate" && len(args) == 1:
		v = enumerate(args[0], constant{int64(0)})
	case name == "enumerate" && len(args) == 2:
		v = enumerate(args[0], args[1])
	case len(args) == 1:
		v = convert(name, args[0])
	}
	if v == nil {
		return nil, fmt.Errorf("this call of %s is not supported", name)
	}
	return v, nil
}

// convert is a builtin of one argument. It returns nil for a use it does not know.
func convert(name string, arg value) value {
	switch name {
	case "list", "tuple":
		if is[list](arg) || is[items](arg) || is[rows](arg) || is[row](arg) {
			return arg
		}
	case "len":
		if of, ok := arg.(items); ok {
			return count{of}
		}
	case "int":
		if a, ok := arg.(argument); is[piece](arg) || ok && a.Type != suite.Number {
			return converted{arg, suite.Integer}
		}
	case "str":
		if is[argument](arg) {
			return joined{arg}
		}
	case "dict":
		// The cursor has no row factory, so a row is a tuple, and dict raises.
		if is[row](arg) {
			return failure("the handler takes a row for a mapping, which fails in VAKRA's own server too")
		}
	}
	return nil
}

func enumerate(over, start value) value {
	if l, ok := over.(list); ok && len(l) == 0 {
		return l
	}
	n, isInt := known[int64](start)
	if all, ok := over.(rows); ok && all == (rows{}) && isInt {
		return numbered{n}
	}
	return nil
}

// stringMethod knows text.split(separator) and ",".join(markList).
func stringMethod(name string, receiver value, args []value) (value, error) {
	switch {
	case name == "split" && len(args) == 1:
		parts := stringParts(receiver)
		if separator, _ := known[string](args[0]); separator != "" && parts != nil {
			text, err := bindingText(parts)
			return items{text: text, separator: separator}, err
		}
	case name == "join" && len(args) == 1:
		separator, _ := known[string](receiver)
		if l, ok := args[0].(markList); ok && separator == "," {
			return marks(l), nil
		}
	}
	return nil, fmt.Errorf("this call of .%s is not supported", name)
}
