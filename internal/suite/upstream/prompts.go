package upstream

import (
	"fmt"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
)

// JudgePrompts reads the evaluator's two prompts. A checkout without the
// evaluator has none.
func (s *Source) JudgePrompts() (suite.JudgePrompts, error) {
	path := filepath.Join(s.checkout, promptFile)
	if !isFile(path) {
		return suite.JudgePrompts{}, nil
	}
	return readPython(path, func(source string) (prompts suite.JudgePrompts, err error) {
		module, err := pysrc.Parse(source)
		if err != nil {
			return prompts, err
		}
		if prompts.Correctness, err = stringVariable(module, "CorrectnessPrompt"); err != nil {
			return prompts, err
		}
		prompts.Groundedness, err = stringVariable(module, "GroundednessPrompt")
		return prompts, err
	})
}

// stringVariable returns the string that a module last assigns to a name.
func stringVariable(module []pysrc.Stmt, name string) (string, error) {
	text, err := "", fmt.Errorf("%s is not defined", name)
	for _, stmt := range module {
		switch node := stmt.Node.(type) {
		case pysrc.Assign:
			if node.Name != name {
				continue
			}
			c, _ := node.Value.(pysrc.Const)
			var ok bool
			if text, ok = c.Value.(string); !ok {
				return "", &pysrc.Error{Line: stmt.Line, Problem: name + " is not a plain string"}
			}
			err = nil
		case pysrc.Opaque:
			if len(node.Names) > 0 && node.Names[0] == name {
				return "", node.Why
			}
		}
	}
	return text, err
}
