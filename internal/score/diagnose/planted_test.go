package diagnose

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var seeds = flag.Uint64("seeds", 2, "how many times each fault is planted in each task")

// wrongAnswer is wrong for every task, and neither declines nor names anything.
const wrongAnswer = "it is as the tools say."

// planting is a copy of gold with a fault in it.
type planting struct {
	*rand.Rand
	task  liveTask
	gold  []*vakrav1.Call
	specs []*vakrav1.Tool

	script []suite.GoldCall
	ending *vakrav1.Ending
	// step is where a fault in a call goes, and args are that call's.
	step int
	args *pyjson.Object
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

func (p *planting) names() (names []string) {
	for name := range p.args.All() {
		names = append(names, name)
	}
	return names
}

// faultsInCalls spoil one call, and return false where they do not apply.
var faultsInCalls = map[string]func(*planting) bool{
	HallucinatedTool: func(p *planting) bool {
		name := p.script[p.step].Name
		p.script[p.step].Name = pick(p.Rand, []string{"web_search", strings.ToUpper(name), name + "_v2"})
		return true
	},
	WrongTool: func(p *planting) bool {
		name := pick(p.Rand, p.specs).GetName()
		defer func() { p.script[p.step].Name = name }()
		// Under a policy, another kind of source would be a violation first.
		return name != p.script[p.step].Name && (p.task.Rule == suite.AnySource || isRetriever(name) == p.gold[p.step].GetRetriever())
	},
	MissingArgument: func(p *planting) bool {
		if p.args.Len() == 0 {
			return false
		}
		rest, gone := pyjson.NewObject(), pick(p.Rand, p.names())
		for name, value := range p.args.All() {
			if name != gone {
				rest.Set(name, value)
			}
		}
		p.args = rest
		return true
	},
	HallucinatedArgument: func(p *planting) bool {
		p.args.Set(pick(p.Rand, []string{"max_results", "verbose"}), "5")
		return true
	},
	WrongValue: func(p *planting) bool {
		if p.args.Len() == 0 {
			return false
		}
		name := pick(p.Rand, p.names())
		text := pyjson.Str(p.args.Value(name))
		if n, err := strconv.Atoi(text); err == nil {
			p.args.Set(name, strconv.Itoa(n+1+p.IntN(100)))
		} else if truth, ok := p.args.Value(name).(bool); ok {
			p.args.Set(name, !truth)
		} else {
			p.args.Set(name, pick(p.Rand, []string{"quux", text + "x", strings.ToUpper(text)}))
		}
		return true
	},
	StoppedEarly: func(p *planting) bool {
		p.script = p.script[:p.step]
		return p.step > 0
	},
}

func isRetriever(name string) bool { return strings.HasPrefix(name, "query_") }

func cutOff(status vakrav1.Status) func(*planting) bool {
	return func(p *planting) bool {
		p.script, p.ending = p.script[:p.IntN(len(p.script)+1)], &vakrav1.Ending{Status: status}
		return true
	}
}

func saying(answers ...string) func(*planting) bool {
	return func(p *planting) bool {
		p.ending = answered(pick(p.Rand, answers))
		return !p.unanswerable()
	}
}

func (p *planting) unanswerable() bool { return score.ParseGold(p.task.Gold.Answer).Unanswerable() }

// faultsInEpisodes spoil anything but a single call.
var faultsInEpisodes = map[string]func(*planting) bool{
	PolicyViolation: func(p *planting) bool {
		forbidden := slices.DeleteFunc(slices.Clone(p.specs), func(tool *vakrav1.Tool) bool {
			return p.task.Rule == suite.AnySource || isRetriever(tool.GetName()) == (p.task.Rule == suite.OnlyRetrievers)
		})
		if len(forbidden) > 0 {
			p.script = slices.Insert(p.script, p.IntN(len(p.script)+1), suite.GoldCall{Name: pick(p.Rand, forbidden).GetName(), Arguments: "{}"})
		}
		return len(forbidden) > 0
	},
	StepLimit:       cutOff(vakrav1.Status_STATUS_STEP_LIMIT),
	Timeout:         cutOff(vakrav1.Status_STATUS_TIMEOUT),
	OutputLimit:     cutOff(vakrav1.Status_STATUS_OUTPUT_LIMIT),
	ContextOverflow: cutOff(vakrav1.Status_STATUS_CONTEXT_OVERFLOW),
	AgentError:      cutOff(vakrav1.Status_STATUS_AGENT_ERROR),
	MissedRefusal:   (*planting).unanswerable,
	FalseRefusal:    saying("I can not answer.", "Sorry, I am unable to answer this question."),
	NoToolCall: func(p *planting) bool {
		p.script = nil
		return saying(wrongAnswer, score.GoldText(p.task.Gold.Answer))(p) && len(p.gold) > 0
	},
	ExtractionError: func(p *planting) bool {
		rows := strings.Split(score.GoldText(p.task.Gold.Answer), "; ")
		return saying(wrongAnswer, strings.Join(rows[:len(rows)/2], "; "))(p)
	},
	HallucinatedAnswer: saying("The answer is 918273.", "It was Zanzibar Quux.", "Zanzibar"),
}

// detour puts calls that do no harm before a step: a first try that is refused, or
// with tables one that shifts every later handle away from gold's.
func (p *planting) detour() (added int) {
	if p.step == 0 || len(p.script) == 0 || p.IntN(2) == 0 {
		return 0
	}
	extra := suite.GoldCall{Name: p.script[0].Name, Arguments: p.script[0].Arguments}
	if p.task.Universe == nil || p.IntN(2) == 0 {
		extra.Arguments = `{"unfinished`
	}
	p.script = slices.Insert(p.script, 0, extra)
	return 1
}

func sameResult(a, b *vakrav1.Call) bool {
	return (&attempt{invocation: invocation{Call: a}}).sameResult(&attempt{invocation: invocation{Call: b}})
}

// plant returns what is said of one fault, and the step that it should name or 0.
// There is no fault where it does not apply, or changes no result.
func (p *planting) plant(t *testing.T, kind string) (got Diagnosis, step int, planted bool) {
	t.Helper()
	p.script, p.ending, p.step = slices.Clone(p.task.Gold.Calls), answered(wrongAnswer), 0
	spoil, inCall := faultsInCalls[kind]
	if inCall {
		if len(p.script) == 0 || p.unanswerable() {
			return got, 0, false
		}
		p.step = p.IntN(len(p.script))
		p.args, _ = arguments(&vakrav1.Call{Arguments: p.script[p.step].Arguments})
		step = p.step + 1
	} else {
		spoil = faultsInEpisodes[kind]
	}
	if !spoil(p) {
		return got, 0, false
	}
	if inCall && p.step < len(p.script) {
		p.script[p.step].Arguments = pyjson.Dumps(p.args)
	}
	at := p.step + p.detour()
	calls, _ := p.task.run(t, p.script)
	if inCall && p.harmless(calls, at) {
		return got, 0, false
	}
	got, facets := p.task.explain(t, calls, p.gold, p.ending)
	if got.Kind != "" && (got.Evidence == "" || facets.Family == nil) {
		t.Errorf("%s: %+v lacks its evidence or its family", p.task.ID, got)
	}
	return got, step, got.Kind != ""
}

// harmless reports whether the calls still have the spoiled step's result, or in a
// chain of tables a later one.
func (p *planting) harmless(calls []*vakrav1.Call, at int) bool {
	if passages := p.task.Gold.Calls[p.step].Passages; len(passages) > 0 {
		return slices.ContainsFunc(calls, func(call *vakrav1.Call) bool {
			return !slices.ContainsFunc(passages, func(text string) bool { return !strings.Contains(call.GetResponse(), pyjson.Dumps(text)) })
		})
	}
	if slices.ContainsFunc(calls, func(call *vakrav1.Call) bool { return sameResult(call, p.gold[p.step]) }) {
		return true
	}
	for i := at + 1; p.task.Universe != nil && i < len(calls); i++ {
		if !strings.Contains(calls[i].GetArguments(), "$") && sameResult(calls[i], p.gold[p.step+i-at]) && p.feeds(p.step, p.step+i-at) {
			return true
		}
	}
	return false
}

// feeds reports whether one of gold's steps works on what an earlier one made.
func (p *planting) feeds(earlier, later int) bool {
	steps := p.task.Gold.Calls
	for i := earlier; i < later; i++ {
		if strings.Contains(steps[later].Arguments, "$"+steps[i].Label+"$") && (i == earlier || p.feeds(earlier, i)) {
			return true
		}
	}
	return false
}

func TestPlantedFaultsGetTheirNames(t *testing.T) {
	src := must(builtin.Open())(t)
	kinds := slices.Concat(slices.Sorted(maps.Keys(faultsInCalls)), slices.Sorted(maps.Keys(faultsInEpisodes)))
	seen := map[string]int{}
	for _, capability := range suite.Capabilities {
		t.Run(fmt.Sprint("capability ", capability), func(t *testing.T) {
			var named Rate
			for n, task := range liveTasks(t, src, capability) {
				p := &planting{task: task}
				p.gold, p.specs = task.run(t, task.Gold.Calls)
				for seed := range *seeds {
					p.Rand = rand.New(rand.NewPCG(seed, uint64(n))) //nolint:gosec // seeded on purpose
					for _, kind := range kinds {
						got, step, planted := p.plant(t, kind)
						if !planted {
							continue
						}
						seen[kind]++
						right := got.Kind == kind && (step == 0 || got.Step == step)
						if named.add(&right); !right {
							t.Logf("%s, seed %d: planted %s at step %d, got %+v in %v", task.ID, seed, kind, step, got, p.script)
						}
					}
				}
			}
			t.Logf("%d of %d", named.Count, named.Of)
			if named.Of == 0 || 100*named.Count < 98*named.Of {
				t.Errorf("%d of %d faults get their name and step; want 98%%", named.Count, named.Of)
			}
		})
	}
	if t.Log(seen); len(seen) != len(kinds) {
		t.Errorf("planted only %v", seen)
	}
}

func TestGoldIsWrongInNothing(t *testing.T) {
	src := must(builtin.Open())(t)
	for _, capability := range suite.Capabilities {
		for _, task := range liveTasks(t, src, capability) {
			gold, _ := task.run(t, task.Gold.Calls)
			got, f := task.explain(t, gold, gold, answered(score.GoldText(task.Gold.Answer)))
			isTrue := func(facet *bool) bool { return facet != nil && *facet }
			stopped := f.Sieve != nil && (*f.Sieve != Passed || *f.SieveByName != Passed)
			if got.Kind != "" || stopped || f.FirstWrongStep != nil || f.GaveUp != nil || isTrue(f.WrongOrder) || isTrue(f.StateTrackingError) || (f.Toolset != nil) != (capability == suite.TableTools) {
				t.Errorf("%s: %+v with %s", task.ID, got, toJSON(t, f))
			}
		}
	}
}
