// Package pysrc parses the small part of Python that VAKRA's tool handlers and
// prompts are written in. It runs nothing.
//
// The lexer knows enough of the language to find where any statement ends. A
// statement outside the subset becomes an [Opaque], so the caller decides
// whether it matters: an import does not, a loop inside a handler does.
//
// It is no validator: it accepts some programs that Python refuses.
package pysrc

import "fmt"

// Error is a fault at a line of the source.
type Error struct {
	Line    int
	Problem string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Problem) }

func errorAt(line int, format string, args ...any) *Error {
	return &Error{Line: line, Problem: fmt.Sprintf(format, args...)}
}

// Stmt is a statement, and the line it starts on.
type Stmt struct {
	Line int
	// Node is a Func, Assign, Eval, If, Return or Opaque.
	Node any
}

// Statements.
type (
	// Func is a def or an async def.
	Func struct {
		Decorators []Expr
		Name       string
		Params     []Param
		Body       []Stmt
	}
	// Assign sets one plain name.
	Assign struct {
		Name  string
		Value Expr
	}
	// Eval is an expression on its own.
	Eval struct{ X Expr }
	// If has no elif.
	If struct {
		Test       Expr
		Then, Else []Stmt
	}
	// Return always has a value.
	Return struct{ Value Expr }
	// Opaque is a statement outside the subset, with any blocks under it.
	Opaque struct {
		// Why says where parsing stopped.
		Why *Error
		// Names are the identifiers in it, by which to tell whether it matters.
		Names []string
	}
)

// Param is a function's parameter. Annotation and Default may be nil.
type Param struct {
	Name                string
	Annotation, Default Expr
}

// Expr is one of the expression types below.
type Expr any

// Expressions.
type (
	// Name is a variable.
	Name string
	// Const is nil, a bool, an int64, a float64 or a string.
	Const struct{ Value any }
	// Ellipsis is the constant "...".
	Ellipsis struct{}
	// FString is an f-string: its parts are string Consts and Names.
	FString []Expr
	// Sequence is a list or a tuple.
	Sequence []Expr
	// Starred is *X in a Sequence.
	Starred struct{ X Expr }
	// Dict holds its entries in source order.
	Dict []Entry
	// Comprehension is [Item for Targets in Over].
	Comprehension struct {
		Item    Expr
		Targets []string
		Over    Expr
	}
	// Attribute is X.Name.
	Attribute struct {
		X    Expr
		Name string
	}
	// Call is Func(Args, Keywords).
	Call struct {
		Func     Expr
		Args     []Expr
		Keywords []Keyword
	}
	// Index is X[At].
	Index struct{ X, At Expr }
	// Slice is X[From:To]. Either bound may be nil.
	Slice struct{ X, From, To Expr }
	// Not is not X.
	Not struct{ X Expr }
	// Binary has the Op "+", "*", "is" or "is not".
	Binary struct {
		Op   string
		X, Y Expr
	}
	// Conditional is Then if Test else Else.
	Conditional struct{ Then, Test, Else Expr }
)

// Entry is a key and value of a [Dict].
type Entry struct{ Key, Value Expr }

// Keyword is a named argument of a [Call].
type Keyword struct {
	Name  string
	Value Expr
}
