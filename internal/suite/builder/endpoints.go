package builder

import (
	"context"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
)

// makeEndpoints gives each shape among the questions its tool.
func (d *domain) makeEndpoints(ctx context.Context, questions []*question) {
	shapes := map[string][]*query.Query{}
	for _, q := range questions {
		shapes[q.query.Shape] = append(shapes[q.query.Shape], q.query)
	}
	for _, q := range questions {
		if d.byShape[q.query.Shape] == nil {
			d.addEndpoint(shapes[q.query.Shape]).asked = true
		}
		for _, p := range q.unsaid(d.descriptions(q)) {
			d.listChoices(ctx, d.byShape[q.query.Shape], slices.Index(q.query.Params, p))
		}
	}
}

func (d *domain) addEndpoint(queries []*query.Query) *endpoint {
	e := &endpoint{Endpoint: query.NewEndpoint(queries, d.name, d.toolNames)}
	d.endpoints, d.byShape[e.Query.Shape] = append(d.endpoints, e), e
	return e
}

// descriptions returns what a question's tool says of each parameter.
func (d *domain) descriptions(q *question) func(param int) string {
	return func(param int) string {
		e := d.byShape[q.query.Shape]
		if e.Parameters[param] < 0 {
			return ""
		}
		return e.Tool.Parameters[e.Parameters[param]].Description
	}
}

// maxChoices is the most codes that a description lists.
const maxChoices = 12

// listChoices has a parameter's description list all of its column's values, if they are
// a few codes that rows share. That tells an agent how "female" is stored, and not which is asked for.
func (d *domain) listChoices(ctx context.Context, e *endpoint, param int) {
	p := e.Query.Params[param]
	if _, text := p.Value.(string); !text || p.Column() == nil || p.Relation > query.NotEqual {
		return
	}
	profile, parameter := d.db.Profile(ctx, p.Column()), &e.Tool.Parameters[e.Parameters[param]]
	const lead = " One of "
	if n := len(profile.Values); !profile.Whole || n < 2 || n > maxChoices || n*2 > profile.Rows || strings.Contains(parameter.Description, lead) {
		return
	}
	var choices []string
	for _, value := range profile.Values {
		choices = append(choices, english.Quote(value))
	}
	parameter.Description += lead + english.List(choices, "or") + "."
}

// endpointTasks proves capability 2 even if it is not wanted, since its tools are offered in 3 and 4.
func (d *domain) endpointTasks(ctx context.Context, questions []*question) error {
	if !d.wants(suite.Endpoints) && !d.wants(suite.MultiHop) && !d.wants(suite.MultiTurn) {
		return nil
	}
	box := d.box(&suite.Toolset{SQL: d.offered(func(*endpoint) bool { return true })})
	defer box.Close()
	for _, q := range questions {
		e := d.byShape[q.query.Shape]
		if !e.Serves(q.query.Values()) { // a variant with a fraction, for a whole number
			continue
		}
		t := d.newTask(q, suite.Endpoints, q.unsaid(d.descriptions(q)))
		t.Gold, t.steps = gold(q.rows, e.Call(q.query.Values())), []step{{e, q.rows}}
		flaw, err := prove(ctx, box, t, t.checkSteps)
		if err != nil {
			return err
		}
		if e.used = e.used || flaw == nil; d.wants(suite.Endpoints) {
			d.keep(q, t, flaw)
		}
	}
	return nil
}
