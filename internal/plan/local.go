package plan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// LocalDomain is what a shard holds, read straight from the user's files.
type LocalDomain struct {
	Name    string
	Tools   *suite.Toolset
	Content toolbox.Content
	Tasks   []suite.Task
}

// Local plans an environment: those of a run's tasks that can be scored. The caller must
// close the plan, which holds the files open and has no shards.
func Local(ctx context.Context, r Request, src suite.Source, warn func(string)) (*Plan, []LocalDomain, error) {
	domains, err := r.chooseWork(ctx, src, warn)
	if err == nil {
		domains, err = keepScored(domains, warn)
	}
	if err != nil {
		return nil, nil, err
	}
	p := newPlan(r.Spec)
	read := toolbox.Content{Databases: map[string]sqlite.File{}, Collections: map[string]sqlite.File{}}
	local := make([]LocalDomain, len(domains))
	for i, d := range domains {
		local[i] = LocalDomain{Name: d.name, Tools: &d.tools, Tasks: d.chosen}
		if local[i].Content, err = p.readContent(ctx, src, d, read); err != nil {
			p.Close()
			return nil, nil, err
		}
	}
	if empty := p.emptyCollections(); empty != "" {
		warn(empty)
	}
	return p, local, nil
}

// keepScored drops the tasks on which no answer could earn a reward.
func keepScored(domains []*domain, warn func(string)) ([]*domain, error) {
	goldless, unread := 0, 0
	for _, d := range domains {
		d.chosen = slices.DeleteFunc(d.chosen, func(task suite.Task) bool {
			if task.Gold == nil {
				goldless++
			} else if task.Rule == suite.UnknownRule {
				unread++
			}
			return task.Gold == nil || task.Rule == suite.UnknownRule
		})
	}
	if unread > 0 {
		warn(fmt.Sprintf("leaving out %s whose policy cannot be read; vakra suite check says why", plain.Count(unread, "task")))
	}
	if domains = slices.DeleteFunc(domains, func(d *domain) bool { return len(d.chosen) == 0 }); len(domains) == 0 {
		return nil, errors.New("no selected task can earn a reward, which needs gold and a policy that can be read; VAKRA has gold in --split train")
	}
	if goldless > 0 {
		warn(fmt.Sprintf("leaving out %s without gold", plain.Count(goldless, "task")))
	}
	return domains, nil
}

// readContent adds to read what a domain needs and it lacks, so that what domains share is read once.
func (p *Plan) readContent(ctx context.Context, src suite.Source, d *domain, read toolbox.Content) (toolbox.Content, error) {
	content := toolbox.Content{Databases: map[string]sqlite.File{}, Collections: map[string]sqlite.File{}}
	for name, database := range d.databases {
		if read.Databases[name] == nil {
			file, err := sqlite.OpenLocal(ctx, database)
			if err != nil {
				return content, err
			}
			read.Databases[name], p.open = file, append(p.open, file)
		}
		content.Databases[name] = read.Databases[name]
	}
	for _, name := range d.tools.Collections() {
		if read.Collections[name] == nil {
			passages, err := src.Documents(name)
			if errors.Is(err, suite.ErrUnavailable) {
				p.collections[name], p.noDocuments = &vakrav1.File{}, err
			} else if err != nil {
				return content, err
			}
			read.Collections[name] = bytes.NewReader(suite.EncodePassages(passages))
		}
		content.Collections[name] = read.Collections[name]
	}
	return content, nil
}
