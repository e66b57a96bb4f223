package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

func notJSON(path string, line, column int, problem, fix string) error {
	if strings.HasPrefix(problem, "the text ends") {
		problem = "the file is cut short: " + problem
	}
	return fmt.Errorf("%s:%d:%d: not JSON: %s; %s", path, line, column, problem, fix)
}

// readOptionalObject returns nil if there is no such file.
func readOptionalObject(path, fix string) (*pyjson.Object, error) {
	text, err := yamlfile.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	parsed, err := pyjson.Parse(text)
	if syntax, ok := errors.AsType[*pyjson.SyntaxError](err); ok {
		return nil, notJSON(path, syntax.Line, syntax.Column, syntax.Problem, fix)
	}
	object, ok := parsed.(*pyjson.Object)
	if err == nil && !ok {
		err = fmt.Errorf("%s: want a JSON object; %s", path, fix)
	}
	return object, err
}
