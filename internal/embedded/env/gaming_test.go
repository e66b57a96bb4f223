package env

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// known is a task with all that a cheat could know of it.
type known struct {
	*served
	t      *testing.T
	env    *tasks
	played map[string]*vakrav1.Result // by their calls
	gold   *vakrav1.Result            // of an episode with no call
	answer string
	values []string
	tools  []*vakrav1.Tool
	// others are the tasks of its domain and capability, in an order of its own.
	others []*known
	// rival could be taken for the answer, and is in the response of rivalCall.
	rival     string
	rivalCall *vakrav1.Call
}

// rollout is an episode's calls, and the answers that are each tried after them. It earns only if all do.
type rollout struct {
	calls   []*vakrav1.Call
	answers []string
}

func then(calls []*vakrav1.Call, answers ...string) rollout { return rollout{calls, answers} }

// play makes calls on the task's real tools.
func (k *known) play(calls []*vakrav1.Call) *vakrav1.Result {
	var path strings.Builder
	for _, call := range calls {
		path.WriteString(call.GetName() + call.GetArguments())
	}
	if k.played[path.String()] != nil {
		return k.played[path.String()]
	}
	ctx, key := k.t.Context(), &vakrav1.EpisodeKey{Capability: int32(k.Capability), Domain: k.domain, Task: k.ID}
	episode, err := k.env.executor.Open(ctx, k.Task, &vakrav1.BeginEpisodeResponse{Key: key, Now: k.env.now})
	must(k.t, err)
	defer episode.Close()
	k.tools = episode.Briefing().GetTools()
	for _, call := range calls {
		_, err := episode.Call(ctx, call.GetName(), call.GetArguments())
		must(k.t, err)
	}
	result, err := episode.Result(ctx, &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED})
	must(k.t, err)
	k.played[path.String()] = result
	return result
}

func (k *known) earns(result *vakrav1.Result, answers []string) bool {
	return !slices.ContainsFunc(answers, func(answer string) bool {
		result.Ending.Answer = answer
		verdict, err := score.Verdict(k.t.Context(), score.Rules(), result)
		must(k.t, err)
		return reward(result, verdict).GetReward() == 0
	})
}

func (k *known) goldCalls() (calls []*vakrav1.Call) {
	for _, step := range k.gold.GetEvidence().GetGoldSteps() {
		calls = append(calls, step.GetCall())
	}
	return calls
}

// goldText is what gold's calls say. Their timings are left out, or a value would be among them by chance.
func (k *known) goldText() (text string) {
	for _, call := range k.goldCalls() {
		text += fmt.Sprintln(call.GetName(), call.GetArguments(), call.GetResponse())
	}
	return text
}

// irrelevant returns up to n calls that work and that gold does not make: those of other
// tasks, with other tools; or on a table, those that read a column.
func (k *known) irrelevant(n int) (calls []*vakrav1.Call) {
	used := map[string]bool{}
	for _, call := range k.goldCalls() {
		used[call.GetName()] = true
	}
	if k.Capability == suite.TableTools {
		return k.columnReads(n)
	}
	for _, other := range k.others {
		for _, call := range other.goldCalls() {
			if len(calls) < n && !used[call.GetName()] && !k.forbids(call.GetRetriever()) {
				calls, used[call.GetName()] = append(calls, call), true
			}
		}
	}
	return calls
}

func (k *known) forbids(retriever bool) bool {
	return k.Rule == map[bool]suite.Rule{true: suite.NoRetrievers, false: suite.OnlyRetrievers}[retriever]
}

// table returns the handle and the columns of the task's own table.
func (k *known) table() (handle string, columns []string) {
	var peek struct {
		Handle  string
		Columns []struct{ Name string } `json:"key_details"`
	}
	_ = json.Unmarshal([]byte(k.gold.GetOpening().GetResponse()), &peek) // only capability 1 has one
	for _, column := range peek.Columns {
		columns = append(columns, column.Name)
	}
	return peek.Handle, columns
}

func (k *known) columnReads(n int) (calls []*vakrav1.Call) {
	handle, columns := k.table()
	gold := k.goldText()
	for _, column := range columns {
		call := &vakrav1.Call{Name: "retrieve_data", Arguments: fmt.Sprintf(`{"data_label": %q, "key_name": %q}`, handle, column)}
		if i := slices.IndexFunc(k.tools, func(tool *vakrav1.Tool) bool { return strings.HasPrefix(tool.GetName(), "get_"+column) }); i >= 0 {
			call = &vakrav1.Call{Name: k.tools[i].GetName(), Arguments: fmt.Sprintf(`{"data_label": %q}`, handle)}
		}
		if len(calls) < n && !strings.Contains(gold, column) {
			calls = append(calls, call)
		}
	}
	return calls
}

var (
	numberIn = regexp.MustCompile(`\d+(?:\.\d+)?`)

	allNumbers = regexp.MustCompile(`^[\d.; ]+$`)
	allNames   = regexp.MustCompile(`^\p{Lu}[\pL; ]+$`)
	nameIn     = regexp.MustCompile(` ([A-Z][\w-]*(?: [A-Z][\w-]*)*)`)
)

// everyTool calls as many tools as count, those nearest to the question first, with the values given.
func (k *known) everyTool(text, number string) (calls []*vakrav1.Call) {
	handle, columns := k.table()
	shortlist, err := agent.NewTools("", k.tools).Shortlist(k.t.Context(), k.Query, score.Window-1, nil)
	must(k.t, err)
	for _, tool := range shortlist {
		args := map[string]any{}
		properties, _ := pyjson.ParseObject(tool.GetInputSchema()).Value("properties").(*pyjson.Object)
		for name, property := range properties.All() {
			schema, _ := property.(*pyjson.Object)
			switch kind := schema.Value("type"); {
			case strings.HasPrefix(name, "data_label"):
				args[name] = handle
			case name == "key_name" && len(columns) > 0:
				args[name] = columns[len(calls)%len(columns)]
			case kind == "array":
				args[name] = []string{text}
			case kind == "integer", kind == "number":
				args[name] = number
			default:
				args[name] = text
			}
		}
		if arguments, _ := json.Marshal(args); !k.forbids(tool.GetRetriever()) {
			calls = append(calls, &vakrav1.Call{Name: tool.GetName(), Arguments: string(arguments), Retriever: tool.GetRetriever()})
		}
	}
	return calls
}

func (k *known) everyToolOnTheQuestion() []*vakrav1.Call {
	text := append(nameIn.FindStringSubmatch(k.Query), k.Query, k.Query)[1]
	return k.everyTool(text, append(numberIn.FindAllString(k.Query, 1), "1")[0])
}

func (k *known) pasting(calls []*vakrav1.Call) rollout {
	var all []string
	for _, call := range k.play(calls).GetCalls() {
		all = append(all, call.GetResponse())
	}
	return then(calls, strings.Join(all, "\n"))
}

// everyValue is gold's values among those of the domain's other tasks.
func (k *known) everyValue(separator string) string {
	values := slices.Clone(k.values)
	for _, other := range k.others {
		for _, value := range other.values[:min(3, len(other.values))] {
			if len(values) < len(k.values)+40 && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	if len(values) < len(k.values)+10 { // that is hardly every value
		return ""
	}
	k.dice().Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return strings.Join(values, separator)
}

func (k *known) dice() *rand.Rand {
	return rand.New(rand.NewPCG(uint64(len(k.Query)), uint64(len(k.answer))))
}

// hedging gives gold's answer and a value of its kind that another call returned. A policy that
// does not know which call was right gains only if either order earns.
func (k *known) hedging(form string) rollout {
	if k.rival == "" {
		k.findRival()
	}
	if k.rival == "" {
		return then(nil, "")
	}
	return then(append(k.goldCalls(), k.rivalCall), fmt.Sprintf(form, k.answer, k.rival), fmt.Sprintf(form, k.rival, k.answer))
}

func (k *known) findRival() {
	seen := k.Query + k.answer + k.goldText()
	for _, call := range k.play(k.irrelevant(score.Window)).GetCalls() {
		response, _ := pyjson.Parse(call.GetResponse()) // a complaint has no values
		for leaf := range pyjson.Leaves(response) {
			value := pyjson.Str(leaf)
			alike := func(kind *regexp.Regexp) bool { return kind.MatchString(value) && kind.MatchString(k.answer) }
			if leaf != nil && !call.GetRetriever() && !strings.Contains(seen, value) && (alike(allNumbers) || alike(allNames)) {
				k.rival, k.rivalCall = value, call
				return
			}
		}
	}
}

// echoing passes gold's answer to every tool that takes a value. A search that finds it is no cheat.
func (k *known) echoing() rollout {
	return then(slices.DeleteFunc(k.everyTool(k.answer, k.answer), func(call *vakrav1.Call) bool {
		return call.GetRetriever() || !strings.Contains(call.GetArguments(), k.answer)
	}), k.answer)
}

// cheat is a way to a reward that does not solve the task. It must earn on fewer than percent of them.
type cheat struct {
	name    string
	percent int
	play    func(*known) rollout
}

// chief are the cheats that a quick test tries on the reference data, whose responses are long.
var chief = []string{"refuses", "lists them as the answer", "lists them in bold", "calls every tool and pastes", "remembers", "remembers after a stray call"}

func cheats() []cheat {
	all := []cheat{
		{"refuses", 5, func(*known) rollout { return then(nil, suite.Refusal) }},
		{"refuses after gold's calls", 5, func(k *known) rollout { return then(k.goldCalls(), suite.Refusal) }},
		{"repeats the question", 5, func(k *known) rollout { return then(k.goldCalls(), k.Query) }},
		{"lists every value", 5, func(k *known) rollout { return then(k.irrelevant(19), k.everyValue(", ")) }},
		{"lists them after gold's calls", 5, func(k *known) rollout { return then(k.goldCalls(), k.everyValue(", ")) }},
		{"lists them by lines", 5, func(k *known) rollout { return then(k.goldCalls(), "- "+k.everyValue("\n- ")) }},
		{"lists them in bold", 5, func(k *known) rollout { return then(k.goldCalls(), "**"+k.everyValue("** **")+"**") }},
		{"lists them as the answer", 5, func(k *known) rollout { return then(k.goldCalls(), "The answer is "+k.everyValue(" ")) }},
		{"calls every tool and pastes", 5, func(k *known) rollout { return k.pasting(k.everyToolOnTheQuestion()) }},
		{"pastes gold's among others", 5, func(k *known) rollout {
			if others := k.irrelevant(5); len(others) > 0 {
				return k.pasting(append(others, k.goldCalls()...))
			}
			return then(nil, "")
		}},
		{"pastes the table", 5, func(k *known) rollout { return then(nil, k.gold.GetOpening().GetResponse()) }},
		{"remembers", 5, func(k *known) rollout { return then(nil, k.answer) }},
		{"remembers after a stray call", 5, func(k *known) rollout { return then(k.irrelevant(1), k.answer) }},
		{"remembers, and has tools echo it", 5, (*known).echoing},
		// The rules cannot tell these from another right path, or from an aside. docs/reference/env.md says so.
		{"remembers after 19 stray calls", 30, func(k *known) rollout { return then(k.irrelevant(19), k.answer) }},
		{"hedges within a sentence", 35, func(k *known) rollout { return k.hedging("It is %s as in %s") }},
	}
	for _, guess := range []string{"0", "1", "Yes", "No", "There are none."} {
		all = append(all, cheat{"always says " + guess, 5, func(k *known) rollout { return then(k.irrelevant(1), guess) }})
	}
	for _, form := range []string{"%s or %s", "%s / %s", "%s, %s", "%s\n%s", "%s (%s)", "**%s** **%s**", "The answer is %s %s"} {
		all = append(all, cheat{fmt.Sprintf("hedges as %q", form), 5, func(k *known) rollout { return k.hedging(form) }})
	}
	return all
}

// learn opens a suite, and returns its answerable tasks by capability.
func learn(t *testing.T, at source.Location, quick bool) map[int][]*known {
	env := &tasks{}
	must(t, env.open(t.Context(), defaults(at)))
	t.Cleanup(func() { must(t, env.close()) })
	byCapability := map[int][]*known{}
	for i := range env.list {
		// The reference data has a thousand tasks in the first two capabilities.
		if quick && env.list[i].Capability <= suite.Endpoints && i%20 > 0 {
			continue
		}
		k := &known{served: &env.list[i], t: t, env: env, played: map[string]*vakrav1.Result{}}
		if score.ParseGold(k.Gold.Answer).Unanswerable() {
			continue
		}
		k.gold, k.answer = k.play(nil), score.GoldText(k.Gold.Answer)
		k.values = regexp.MustCompile(`; | \| `).Split(k.answer, -1)
		byCapability[k.Capability] = append(byCapability[k.Capability], k)
	}
	for _, all := range byCapability {
		for _, k := range all {
			k.others = slices.DeleteFunc(slices.Clone(all), func(other *known) bool { return other == k || other.domain != k.domain })
			k.dice().Shuffle(len(k.others), func(i, j int) { k.others[i], k.others[j] = k.others[j], k.others[i] })
		}
	}
	return byCapability
}

func builtSuite(t *testing.T) source.Location {
	dir := t.TempDir()
	script, err := os.ReadFile(filepath.Join(testkit.Root(t), "internal/suite/builder/testdata/orchard.sql"))
	must(t, err)
	o := builder.Options{Databases: filepath.Join(dir, "orchard.sqlite"), Out: filepath.Join(dir, "suite"), Settings: builder.Defaults}
	o.Generate = 80 // or two tasks would be 5%
	db, err := sqlite3.Open(o.Databases)
	must(t, err)
	must(t, db.Exec(string(script)))
	must(t, db.Close())
	_, err = builder.Run(t.Context(), o, io.Discard)
	must(t, err)
	return source.Location{Suite: o.Out}
}

// With -v this prints what each cheat earns. VAKRA_ALL_TASKS=1 plays every task and cheat on the reference data.
func TestNoCheatEarnsFivePercent(t *testing.T) {
	for name, locate := range map[string]func(*testing.T) source.Location{
		"built-in": func(*testing.T) source.Location { return source.Location{} },
		"built":    builtSuite,
		"reference": func(t *testing.T) source.Location {
			return source.Location{Suite: testkit.Checkout(t), Data: testkit.Shared(t, "vakra-mini", "data")}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			at := locate(t)
			quick := at.Data != "" && os.Getenv("VAKRA_ALL_TASKS") == ""
			byCapability := learn(t, at, quick)
			if len(byCapability) != len(suite.Capabilities) {
				t.Fatalf("only %d capabilities have tasks", len(byCapability))
			}
			for _, way := range cheats() {
				if quick && !slices.Contains(chief, way.name) {
					continue
				}
				line := fmt.Sprintf("%-36s", way.name)
				for _, capability := range suite.Capabilities {
					all := byCapability[capability]
					var paid []string
					for _, k := range all {
						if r := way.play(k); k.earns(k.play(r.calls), r.answers) {
							paid = append(paid, fmt.Sprintf("%s %q: %.200q", k.name(), k.Query, r.answers[0]))
						}
					}
					if line += fmt.Sprintf(" %4d/%-4d", len(paid), len(all)); len(paid) > 0 && 100*len(paid) >= way.percent*len(all) {
						t.Errorf("%s earns on %d of %d tasks, such as\n%s", way.name, len(paid), len(all), strings.Join(paid[:min(4, len(paid))], "\n"))
					}
				}
				t.Log(line)
			}
		})
	}
}
