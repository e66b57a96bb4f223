// Package audit finds what is wrong with a suite before money is spent on it.
// It reads the user's files directly and runs gold on them, with no cluster and
// no model. Retrievers rank by BM25.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
)

// ErrFindings is what [Print] returns for a suite that has any.
var ErrFindings = errors.New("the suite has findings")

// Options choose what to audit. What is left empty is not narrowed.
type Options struct {
	source.Location
	Capabilities []int
	Domains      []string
	MCP          []mcp.Server
	// WriteExclude is a file for the tasks on which gold fails. CacheDir keeps the proof that it is ours.
	WriteExclude, CacheDir string
}

// Kind is a sort of finding.
type Kind string

// The kinds, in the order in which they are reported.
const (
	MalformedFile    Kind = "malformed_file"
	MissingDatabase  Kind = "missing_database"
	MissingTools     Kind = "missing_tools"
	MissingDocuments Kind = "missing_documents"
	ToolListDiffers  Kind = "tool_list_differs"
	BrokenTool       Kind = "broken_tool"
	TooLarge         Kind = "too_large"
	UnreadablePolicy Kind = "unreadable_policy"
	BrokenTable      Kind = "broken_table"
	GoldFails        Kind = "gold_fails"
	GoldBreaksPolicy Kind = "gold_breaks_policy"
	GoldDisagrees    Kind = "gold_disagrees"
	AnswerNotShown   Kind = "answer_not_shown"
)

var kinds = []Kind{
	MalformedFile, MissingDatabase, MissingTools, MissingDocuments, ToolListDiffers, BrokenTool,
	TooLarge, UnreadablePolicy, BrokenTable, GoldFails, GoldBreaksPolicy, GoldDisagrees, AnswerNotShown,
}

// Finding is one thing that is wrong.
type Finding struct {
	Kind       Kind   `json:"kind"`
	Capability int    `json:"capability"`
	Domain     string `json:"domain"`
	Task       string `json:"task,omitempty"`
	Tool       string `json:"tool,omitempty"`
	Detail     string `json:"detail"`
}

// Group counts one capability of one domain.
type Group struct {
	Capability int    `json:"capability"`
	Domain     string `json:"domain"`
	Tasks      int    `json:"tasks"`
	WithGold   int    `json:"with_gold"`
	// Sound counts the tasks whose gold was replayed and had no finding.
	Sound    int `json:"sound"`
	Findings int `json:"findings"`
}

// Report is an audit's outcome. Its JSON is a stable format.
type Report struct {
	Format   int       `json:"format"`
	Suite    string    `json:"suite"`
	Groups   []Group   `json:"groups"`
	Findings []Finding `json:"findings"`

	unplayed int // tasks whose gold could not be replayed, for want of tools or data
}

// Run audits every chosen capability of every chosen domain that has tasks.
func Run(ctx context.Context, o Options) (*Report, error) {
	src, err := o.OpenWhole()
	if err != nil {
		return nil, err
	}
	domains, err := source.FindDomains(src, o.Domains)
	if err != nil {
		return nil, err
	}
	capabilities := suite.Chosen(o.Capabilities)
	host, err := toolbox.NewHost(toolbox.HostConfig{MCP: o.MCP})
	if err != nil {
		return nil, err
	}
	defer host.Close()

	var parts []*part
	for _, domain := range domains {
		for _, capability := range capabilities {
			parts = append(parts, &part{src: src, host: host, Group: Group{Capability: capability, Domain: domain}})
		}
	}
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range parts {
		workers.Go(func() error {
			if err := p.audit(ctx); err != nil {
				return fmt.Errorf("check capability %d of %s: %w", p.Capability, p.Domain, err)
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	// A domain that was named for the wrong split would pass for a sound one.
	for _, domain := range domains {
		if len(o.Domains) > 0 && source.OtherSplit(src, domain, capabilities) != "" {
			return nil, source.NoTasks(src, domain, capabilities)
		}
	}
	if !slices.ContainsFunc(parts, func(p *part) bool { return p.Tasks+len(p.findings) > 0 }) {
		return nil, fmt.Errorf("there are no tasks to check; %s", cmp.Or(source.OtherSplit(src, "", capabilities), "check --capability, --domain and --split"))
	}
	return gather(src.Name(), parts), nil
}

// gather lists and counts a finding that several capabilities of a domain share once,
// under the first, and one that all domains share once too.
func gather(name string, parts []*part) *Report {
	r := &Report{Format: 1, Suite: name, Groups: []Group{}, Findings: []Finding{}}
	seen := map[Finding]bool{}
	for _, p := range parts {
		for _, finding := range p.findings {
			shared := finding
			if shared.Capability = 0; finding.Kind == MalformedFile || finding.Kind == MissingDocuments {
				shared.Domain = ""
			}
			if finding.Task != "" || !seen[shared] {
				r.Findings, seen[shared] = append(r.Findings, finding), true
				p.Findings++
			}
		}
		if !p.replayed {
			r.unplayed += p.WithGold
		}
		if p.Tasks > 0 {
			r.Groups = append(r.Groups, p.Group)
		}
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)), strings.Compare(a.Domain, b.Domain))
	})
	return r
}
