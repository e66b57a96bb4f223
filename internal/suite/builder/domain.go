package builder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/chains"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/suite/builder/screen"
)

// domain is the build of one database.
type domain struct {
	*Options
	name      string
	source    input.Database
	questions []input.Question
	documents []suite.Passage

	// path is the database as the suite has it, which is without leftOut.
	path    string
	found   *screen.Finding
	leftOut []string
	// converted is nil for a SQLite file that is used whole. columns are the source's, as table.column.
	converted *convert.Result
	columns   []string

	db        *schema.Database
	endpoints []*endpoint
	byShape   map[string]*endpoint
	toolNames english.Names
	walker    *chains.Walker
	tried     map[string][][]any // the rows of each statement that might have been a shortcut

	tasks    []*task
	dropped  []Drop
	warnings []string
}

// endpoint is a tool on its way into the suite.
type endpoint struct {
	*query.Endpoint
	// asked says that it serves a question, and used that a proved task calls it.
	asked, used bool
	// generated says that it serves only questions that we made.
	generated bool
}

// task is a task with what it was made from.
type task struct {
	suite.Task
	// aside follows the question: the user's hint, and values that it leaves unsaid.
	aside  string
	origin Origin
	// steps are gold's calls in capabilities 2 to 4.
	steps []step
	// given are the values that the question may state, and chain is set if there are
	// others that it must not.
	given []any
	chain *chains.Chain
	// shape is that of its question's SQL, if it has one.
	shape string
	// foreign asks for a policy on another domain's topic.
	foreign bool
	// empty says that its SQL finds nothing.
	empty bool
}

// question is all that the agent is asked.
func (t *task) question() string { return strings.TrimSpace(t.Query + "\n" + t.aside) }

// step is one of gold's calls with what it has to give. A search has no endpoint.
type step struct {
	endpoint *endpoint
	rows     [][]any
}

// random is a source for one purpose, so that no other choice, and no other database,
// changes what it gives.
func (d *domain) random(purpose string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %q %q", d.Seed, d.name, purpose))))
}

func (d *domain) build(ctx context.Context) (err error) {
	if d.db, err = schema.Open(ctx, d.path, d.QueryTimeout); err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, d.db.Close()); err != nil && ctx.Err() == nil {
			err = fmt.Errorf("build %s: %w", d.name, err)
		}
	}()
	descriptions, warnings := d.source.Descriptions()
	d.db.Describe(descriptions)
	d.warnings, d.byShape, d.toolNames = append(d.warnings, warnings...), map[string]*endpoint{}, english.Names{suite.RetrieverPrefix + d.name: true}

	d.db.Measure(ctx)
	questions := d.readQuestions(ctx)
	d.makeEndpoints(ctx, questions)
	all := slices.Clone(questions)
	for _, q := range questions {
		all = append(all, d.variants(ctx, q)...)
	}
	if err := d.endpointTasks(ctx, all); err != nil {
		return err
	}
	if err := d.tableTasks(ctx, all); err != nil {
		return err
	}
	if err := d.chainTasks(ctx, questions); err != nil {
		return err
	}
	if err := d.generatedTasks(ctx); err != nil {
		return err
	}
	slices.SortStableFunc(d.tasks, func(a, b *task) int { return a.Capability - b.Capability })
	return d.db.Fault()
}

// offered lists the tools as the suite has them. Capability 2 has only those of the
// questions, and capability 4 none that could read a withheld column.
func (d *domain) offered(keep func(*endpoint) bool) []suite.SQLTool {
	var tools []suite.SQLTool
	for _, e := range d.endpoints {
		if !keep(e) {
			continue
		}
		tool := e.Tool
		if tool.Capabilities = []int{suite.MultiHop}; e.asked {
			tool.Capabilities = []int{suite.Endpoints, suite.MultiHop}
		}
		if d.walker == nil || !d.walker.Hides(e.Query) {
			tool.Capabilities = append(tool.Capabilities, suite.MultiTurn)
		}
		if e.generated {
			tool.Capabilities = []int{suite.Endpoints}
		} else if len(tool.Capabilities) == 3 {
			tool.Capabilities = nil
		}
		tools = append(tools, tool)
	}
	// In the order of making, a tool's place would hint at its task's.
	slices.SortFunc(tools, func(a, b suite.SQLTool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}
