package rules

import (
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// addFigure notes the one number that a response comes to, if there is one: its only value,
// or the size of a table. Only the latest are kept, since among many some pair gives any result.
func (s *sources) addFigure(response any) {
	if table, ok := response.(*pyjson.Object); ok && table.Value("handle") != nil {
		response = table.Value("num_records")
	}
	var only any
	for leaf := range pyjson.Leaves(response) {
		if only != nil {
			return
		}
		only = leaf
	}
	figure, ok := only.(float64)
	if whole, isWhole := only.(int64); isWhole {
		figure, ok = float64(whole), true
	}
	if ok {
		s.figures = append(slices.DeleteFunc(s.figures, func(f float64) bool { return f == figure }), figure)
		s.figures = s.figures[max(0, len(s.figures)-maxOperands):]
	}
}

// worksOut reports whether n is the ratio, percentage or difference of two figures, whichever
// the question asks for. An agent may do that last step itself, and need not show it.
func (s *sources) worksOut(n *number) bool {
	q, stated := s.question, n.scaled(0)
	for i, a := range s.figures {
		for j, b := range s.figures {
			var result float64
			switch {
			case i == j:
				continue
			case q.percentage:
				result = 100 * a / b
			case q.ratio:
				result = a / b
			case q.difference:
				result = a - b
			default:
				return false
			}
			if math.Abs(result-stated.value) <= stated.slack {
				return true
			}
		}
	}
	return false
}
