package plan

import (
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/suite/tasklist"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// idSuite has only ids. A part with none is one that was not downloaded.
type idSuite struct {
	suite.Source
	parts map[part][]string
}

func (idSuite) Name() string                              { return "ids" }
func (idSuite) Domains() []string                         { return []string{"aquarium", "zoo"} }
func (idSuite) Tools(string, int) (*suite.Toolset, error) { return &suite.Toolset{}, nil }
func (idSuite) JudgePrompts() (suite.JudgePrompts, error) { return suite.JudgePrompts{}, nil }

func (s idSuite) Tasks(domain string, capability int) (tasks []suite.Task, _ error) {
	ids, ok := s.parts[part{capability, domain}]
	if ok && ids == nil {
		return nil, suite.Unavailable("%s was not downloaded", domain)
	}
	for _, id := range ids {
		tasks = append(tasks, suite.Task{ID: id, Capability: capability})
	}
	return tasks, nil
}

func TestWhichTasksAreSelected(t *testing.T) {
	whole := map[part][]string{{2, "zoo"}: {"lion", "big cat", "cat"}, {3, "zoo"}: {"lion"}, {2, "aquarium"}: {"eel/ray"}}
	zoo2 := Selection{Domains: []string{"zoo"}, Capabilities: []int{2}}
	for name, tc := range map[string]struct {
		s             Selection
		list, want    string
		typed, partly bool
	}{
		"an id is taken wherever it is": {s: Selection{Tasks: []string{"lion"}}, want: "2/zoo/lion 3/zoo/lion"},
		"a full name is one task":       {s: Selection{Tasks: []string{"3/zoo/lion", "aquarium/eel/ray"}}, want: "2/aquarium/eel/ray 3/zoo/lion"},
		"a wrong name has a hint":       {s: Selection{Tasks: []string{"3/zoo/loin"}}, want: `has a task "3/zoo/loin"; did you mean "3/zoo/lion"?`},

		"an id is excluded wherever it is":     {list: "lion, eel/ray", want: "2/zoo/big cat 2/zoo/cat -2/zoo/lion -3/zoo/lion"},
		"an id with a space is one id":         {s: zoo2, list: "big cat # too slow", want: "2/zoo/lion 2/zoo/cat -2/zoo/big cat"},
		"the limit counts what is left":        {s: Selection{Domains: zoo2.Domains, Limit: 1}, list: "2/zoo/lion\ncat", want: "2/zoo/big cat 3/zoo/lion -2/zoo/lion"},
		"a list serves a part of the suite":    {s: zoo2, list: "3/zoo/lion\neel/ray\ncat", want: "2/zoo/lion 2/zoo/big cat -2/zoo/cat"},
		"a slip is refused by line":            {s: zoo2, list: "cat\nloin", want: `skip.txt:2: the suite has no task "loin"; did you mean "lion"?`},
		"also outside the selection":           {s: zoo2, list: "2/aquarium/eel", want: `skip.txt:1: the suite has no task "2/aquarium/eel"`},
		"and in the capability":                {s: zoo2, list: "3/zoo/cat", want: `the suite has no task "3/zoo/cat"`},
		"and in the domain":                    {s: zoo2, list: "2/zo/cat", want: `did you mean "2/zoo/cat"?`},
		"a part that is not here is named":     {s: zoo2, list: "2/farm/pig\n4/zoo/owl", want: "warning: --exclude names 2 tasks that no part of the suite here has: 2/farm/pig, 4/zoo/owl; 2/zoo/lion 2/zoo/big cat 2/zoo/cat"},
		"so is an id that may be in one":       {s: zoo2, list: "owl", partly: true, want: "warning: --exclude names 1 task that no part of the suite here has: owl; 2/zoo/lion 2/zoo/big cat 2/zoo/cat"},
		"but a mistyped file is still refused": {s: zoo2, list: "skip.text", partly: true, typed: true, want: `"skip.text" is neither a file nor a task`},
		"something must be left":               {s: Selection{Tasks: []string{"cat"}}, list: "cat", want: "--exclude leaves none"},
	} {
		t.Run(name, func(t *testing.T) {
			src := idSuite{parts: maps.Clone(whole)}
			if tc.partly {
				src.parts[part{4, "aquarium"}] = nil
			}
			for i, line := range strings.Split(tc.list, "\n") {
				if entry, ok := tasklist.Line(line); ok {
					if !tc.typed {
						entry.At = yamlfile.Pos{File: "skip.txt", Line: i + 1}
					}
					tc.s.Exclusions = append(tc.s.Exclusions, entry)
				}
			}
			var got []string
			r := Request{Spec: runspec.Default(), Selection: tc.s}
			domains, err := r.chooseWork(t.Context(), src, func(text string) { got = append(got, "warning: "+text+";") })
			for _, d := range domains {
				for _, task := range d.chosen {
					got = append(got, suite.TaskName(task.Capability, d.name, task.ID))
				}
			}
			for _, task := range r.Spec.GetExcluded() {
				if task.GetDomain() == "zoo" {
					got = append(got, "-"+suite.TaskName(int(task.GetCapability()), task.GetDomain(), task.GetTask()))
				}
			}
			if err != nil && !strings.Contains(err.Error(), tc.want) || err == nil && strings.Join(got, " ") != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestACapabilitysDigestIsTheSameInAnyRun(t *testing.T) {
	src, err := builtin.Open()
	if err != nil {
		t.Fatal(err)
	}
	shard := func(capabilities ...int) (string, map[int32]string) {
		r := Request{Spec: runspec.Default(), Selection: Selection{Domains: src.Domains()[:1], Capabilities: capabilities, Limit: len(capabilities)}}
		p, err := Make(t.Context(), r, src, console.New(io.Discard))
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		return p.Spec.GetShards()[0].GetDigest(), p.Spec.GetShards()[0].GetCapabilityDigests()
	}
	_, all := shard()
	for _, capability := range suite.Capabilities {
		digest, alone := shard(capability)
		if want := map[int32]string{int32(capability): digest}; all[int32(capability)] != digest || !maps.Equal(alone, want) {
			t.Errorf("capability %d alone is %s, with %v; among all it is %s", capability, digest, alone, all[int32(capability)])
		}
	}
}
