package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// part is the audit of one capability of one domain.
type part struct {
	Group
	src      suite.Source
	host     toolbox.Host
	findings []Finding
	replayed bool
}

func (p *part) find(f Finding) {
	f.Capability, f.Domain = p.Capability, p.Domain
	p.findings = append(p.findings, f)
}

// note makes a finding of a source's error, and reports whether there was one.
func (p *part) note(err error, missing Kind) bool {
	switch {
	case errors.Is(err, suite.ErrUnavailable):
		p.find(Finding{Kind: missing, Detail: err.Error()})
	case err != nil:
		p.find(Finding{Kind: MalformedFile, Detail: err.Error()})
	}
	return err != nil
}

// audit goes as far as the files allow. An error is a fault of ours.
func (p *part) audit(ctx context.Context) error {
	tasks, err := suite.Playable(p.src, p.Domain, p.Capability)
	if p.note(err, MalformedFile) || len(tasks) == 0 {
		return nil
	}
	p.Tasks = len(tasks)
	for i := range tasks {
		if tasks[i].Gold != nil {
			p.WithGold++
		}
		if tasks[i].LeftOut != "" {
			p.find(Finding{Kind: TooLarge, Task: tasks[i].ID, Detail: tasks[i].LeftOut})
		}
		p.checkPolicy(&tasks[i])
	}
	toolset, err := p.src.Tools(p.Domain, p.Capability)
	if p.note(err, MissingTools) {
		return nil
	}
	runnable := p.checkContent(toolset)
	box, err := toolbox.FromSource(p.src, p.Domain, p.Capability, p.host)
	if err != nil {
		p.note(err, MissingDatabase) // a repeat of what checkContent found is dropped later
		return nil
	}
	defer box.Close()
	if served, err := p.checkTools(ctx, box); err != nil || !served || !runnable {
		return err
	}
	p.replayed = true
	for i := range tasks {
		if err := p.checkTask(ctx, box, &tasks[i]); err != nil {
			return fmt.Errorf("task %s: %w", tasks[i].ID, err)
		}
	}
	return nil
}

func (p *part) checkPolicy(task *suite.Task) {
	if task.Rule != suite.UnknownRule {
		return
	}
	var topics policy.Topics
	if src, ok := p.src.(interface{ Topics() policy.Topics }); ok {
		topics = src.Topics()
	}
	_, err := topics.Read(task.Policy, p.Domain)
	p.find(Finding{Kind: UnreadablePolicy, Task: task.ID, Detail: fmt.Sprint(err)})
}

// checkContent reports whether the domain has its own database, if it needs one.
func (p *part) checkContent(toolset *suite.Toolset) (runnable bool) {
	runnable = true
	for _, name := range toolset.Databases() {
		if _, err := p.src.Database(name); p.note(err, MissingDatabase) && name == p.Domain {
			runnable = false
		}
	}
	for _, name := range toolset.Collections() {
		if passages, err := p.src.Documents(name); !p.note(err, MissingDocuments) && len(passages) == 0 {
			p.find(Finding{Kind: MissingDocuments, Detail: "the collection " + name + " is empty"})
		}
	}
	return runnable
}

// checkTools reports whether the tools can be listed at all.
func (p *part) checkTools(ctx context.Context, box *toolbox.Box) (served bool, err error) {
	if p.Capability == suite.TableTools {
		return true, nil // these belong to the task
	}
	session, err := box.Open(ctx, tools.Scope{Capability: p.Capability})
	if err != nil {
		p.find(Finding{Kind: MissingTools, Detail: err.Error()})
		return false, ctx.Err()
	}
	defer session.Close()
	p.checkChecksum(session.Specs())
	broken, err := box.Verify(ctx)
	for _, name := range slices.Sorted(maps.Keys(broken)) {
		p.find(Finding{Kind: BrokenTool, Tool: name, Detail: broken[name]})
	}
	return true, err
}

// checkChecksum holds the tools against what a VAKRA checkout records, if it does.
func (p *part) checkChecksum(specs []*vakrav1.Tool) {
	checkout, ok := p.src.(*upstream.Source)
	if !ok {
		return
	}
	all, err := checkout.Checksums()
	if errors.Is(err, suite.ErrUnavailable) || p.note(err, MalformedFile) {
		return
	}
	recorded, served := all[p.Capability][p.Domain], upstream.Checksum(specs)
	if recorded != "" && recorded != served && upstream.KnownDifference(recorded, served) == "" {
		p.find(Finding{Kind: ToolListDiffers, Detail: fmt.Sprintf("the %d tools have the checksum %.12s, and the checkout records %.12s", len(specs), served, recorded)})
	}
}
