package diagnose

import (
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxHistory bounds what every result repeats of its dialog.
const maxHistory = 16 << 10

// optionals saves reading a schema for each episode.
var optionals = memo.New[string, []string](4 << 20)

// Annotate adds to an episode's evidence what the judge and a diagnosis need of its task and
// tools, which only the executor has.
func Annotate(evidence *vakrav1.Evidence, task *suite.Task, tools []*vakrav1.Tool) {
	if task.Universe != nil {
		evidence.Selection = new(task.Universe.Selection)
	}
	evidence.PolicyRule = new(string(task.Rule))
	evidence.ToolNotes = score.ToolNotes(evidence, tools)

	var dialog strings.Builder
	for _, turn := range task.History {
		dialog.WriteString(turn.Query + "\n" + turn.Answer + "\n")
	}
	evidence.History = strings.Clone(strings.ToValidUTF8(dialog.String()[max(0, dialog.Len()-maxHistory):], ""))

	for _, step := range evidence.GetGoldSteps() {
		if i := slices.IndexFunc(tools, func(tool *vakrav1.Tool) bool { return tool.GetName() == step.GetCall().GetName() }); i >= 0 {
			schema := tools[i].GetInputSchema()
			step.OptionalArguments = optionals.Value(schema, func() ([]string, int) { return optionalArguments(schema), 1 + len(schema) })
		}
	}
}

func optionalArguments(inputSchema string) (names []string) {
	schema := pyjson.ParseObject(inputSchema)
	properties, _ := schema.Value("properties").(*pyjson.Object)
	required, _ := schema.Value("required").([]any)
	for name := range properties.All() {
		if !slices.Contains(required, any(name)) {
			names = append(names, name)
		}
	}
	return names
}
