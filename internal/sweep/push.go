package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// PushOptions are the settings of "vakra suite push".
type PushOptions struct {
	source.Location
	Capabilities []int
	Domains      []string

	Name    string
	Replace bool
	Connection
}

// Check refuses options that are wrong whatever the suite.
func (o *PushOptions) Check() error {
	if o.Cluster == "" {
		return errNoCluster
	}
	for _, capability := range o.Capabilities {
		if err := suite.CheckCapability(capability); err != nil {
			return err
		}
	}
	return bundle.CheckSuiteName(o.Name)
}

// Push stores a suite on a cluster under a name. It sends only the chunks that the
// cluster lacks, and the name last, so one that is cut short can just be repeated.
func Push(ctx context.Context, o PushOptions, results, messages io.Writer) error {
	display := console.New(messages)
	reply, err := o.push(ctx, display)
	display.Close()
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w; run the same command again to send only the rest", ErrInterrupted)
	} else if err != nil {
		return err
	}
	s, previous, name := reply.GetSuite(), reply.GetPreviousVersion(), source.PushedPrefix+o.Name
	verb := "Pushed"
	if previous == s.GetVersion() {
		verb = "The cluster already has"
	}
	fmt.Fprintf(results, "%s %s, version %s (tasks: %d, domains: %d).\n", verb, o.Name, s.GetVersion(), s.GetTasks(), s.GetDomains())
	if previous != "" && previous != s.GetVersion() {
		fmt.Fprintf(results, "The content that it replaces is still there, as --suite %s@%s\n", name, previous)
	}
	_, err = fmt.Fprintf(results, "Run it with: vakra run --cluster %s --suite %s\n", o.Cluster, name)
	return err
}

func (o *PushOptions) push(ctx context.Context, display *console.Display) (reply *vakrav1.PutSuiteResponse, err error) {
	src, err := o.Open()
	if err != nil {
		return nil, err
	}
	c, err := o.connect(display)
	if err != nil {
		return nil, err
	}
	defer c.close()
	// Asking first finds a wrong address or token before gigabytes are read.
	old, err := c.suite(ctx, o.Name, "")
	if code := status.Code(err); err != nil && code != codes.NotFound && (code != codes.DataLoss || !o.Replace) {
		return nil, err
	}
	p := newPlan()
	defer p.close()
	manifest, err := p.addSuite(ctx, src, Selection{Capabilities: o.Capabilities, Domains: o.Domains}, display)
	if err != nil {
		return nil, err
	}
	file, err := bundle.PackSuite(&p.sources, manifest)
	if err != nil {
		return nil, err
	}
	if old != nil && old.GetVersion() != bundle.SuiteVersion(file) && !o.Replace {
		return nil, bundle.NameTaken(old)
	}
	push := func() error { return c.push(ctx, &p.sources) }
	if err := push(); err != nil {
		return nil, err
	}
	err = nameContent(push, func() error {
		return c.ask(ctx, "name the suite", func() (err error) {
			reply, err = vakrav1.NewSuiteServiceClient(c.conn).PutSuite(ctx, &vakrav1.PutSuiteRequest{Name: o.Name, Manifest: file, Replace: o.Replace})
			return err
		})
	})
	return reply, err
}

// nameContent has the cluster take a suite or a run that was pushed, and pushes again
// what a pruning has removed in between.
func nameContent(push, name func() error) error {
	const pushes = 5
	err := name()
	for i := 0; i < pushes && status.Code(err) == codes.Aborted && push() == nil; i++ {
		err = name()
	}
	return err
}

// addSuite adds all that a run could read of the selected domains and capabilities.
func (p *plan) addSuite(ctx context.Context, src suite.Source, s Selection, display *console.Display) (*vakrav1.SuiteManifest, error) {
	// What would stop a run of the selection, or be left out of it, does so here.
	domains, _, err := s.choose(src, display.Warn)
	if err != nil {
		return nil, err
	}
	runnable := map[string]*domain{}
	for _, d := range domains {
		if err := p.addShard(ctx, src, d, display); err != nil {
			return nil, err
		}
		runnable[d.name] = d
	}
	if warning := p.emptyCollections(); warning != "" {
		display.Warn(warning)
	}
	manifest := &vakrav1.SuiteManifest{Title: src.Name()}
	names, err := source.FindDomains(src, s.Domains)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		entry := &vakrav1.SuiteDomain{Name: name}
		for _, capability := range s.capabilities() {
			part, err := p.addPart(src, name, capability)
			if err != nil && !errors.Is(err, suite.ErrUnavailable) {
				return nil, err
			}
			if d := runnable[name]; part != nil && d != nil {
				part.RunnableTasks = int32(len(d.chosenIn(capability)))
			}
			if part != nil {
				entry.Parts = append(entry.Parts, part)
			}
		}
		manifest.Domains = append(manifest.Domains, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(p.databases)) {
		manifest.Databases = append(manifest.Databases, &vakrav1.Database{Name: name, File: p.databases[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		if file := p.collections[name]; file.GetSize() > 0 {
			manifest.Collections = append(manifest.Collections, &vakrav1.Collection{Name: name, File: file})
		}
	}
	prompts, err := src.JudgePrompts()
	if manifest.PromptsUnreadable = err != nil; err != nil {
		display.Warn(fmt.Sprintf("only the rules will be able to judge this suite: %v", err))
	}
	manifest.CorrectnessPrompt, manifest.GroundednessPrompt = prompts.Correctness, prompts.Groundedness
	return manifest, nil
}

// addPart returns nil if the domain has no tasks in the capability. With an error
// it returns as much as could be read.
func (p *plan) addPart(src suite.Source, domain string, capability int) (*vakrav1.SuitePart, error) {
	part := &vakrav1.SuitePart{Capability: int32(capability)}
	tasks, err := suite.Playable(src, domain, capability)
	if err != nil {
		return part, err
	} else if len(tasks) == 0 {
		return nil, nil
	}
	if part.Tasks, err = p.addJSON("the tasks of "+domain, tasks); err != nil {
		return part, err
	}
	toolset, err := src.Tools(domain, capability)
	if err == nil {
		part.Tools, err = p.addJSON("the tools of "+domain, toolset)
	}
	return part, err
}

func (p *plan) addJSON(label string, value any) (*vakrav1.File, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", label, err)
	}
	return p.sources.AddBytes(label, encoded), nil
}
