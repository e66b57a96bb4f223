package viewer_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/testkit/browser"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// checkpoint is the run of a night, whose agent passes about that share of the tasks.
func checkpoint(night int, rate float64, changes ...func(*vakrav1.RunSpec)) madeUpRun {
	r := madeUpRun{agents: []string{fmt.Sprintf("ckpt-%d", 1000*night)}, domains: 2, tasks: 4, epochs: 1}
	r.plan = func(spec *vakrav1.RunSpec) {
		spec.Now, spec.Tags = timestamppb.New(time.Date(2026, 3, night, 2, 0, 0, 0, time.UTC)), map[string]string{"step": fmt.Sprint(1000 * night)}
		for _, change := range changes {
			change(spec)
		}
	}
	random := rand.New(rand.NewPCG(uint64(night), 3))
	r.edit = func(record *vakrav1.EpisodeRecord) {
		var domain, task int
		_, _ = fmt.Sscanf(record.GetKey().GetTask(), "task-%d-%d", &domain, &task)
		made := r.episode(record.GetKey(), 100*domain+task, 0, random.Float64() > rate, random)
		record.Result, record.Verdict = made.GetResult(), made.GetVerdict()
	}
	return r
}

// drawn has the run play fewer of its tasks.
func drawn(t testing.TB, r madeUpRun, tasks int) madeUpRun {
	whole, plan, sample := r, r.plan, &vakrav1.Sample{}
	whole.plan = func(spec *vakrav1.RunSpec) { sample.Selection = runspec.Selection(spec) }
	whole.write(t, t.TempDir())
	for capability := range int32(4) {
		sample.Strata = append(sample.Strata, &vakrav1.StratumSize{Capability: capability + 1, Weight: 1, HasGold: true, Tasks: int32(r.domains * r.tasks)})
	}
	r.tasks, r.plan = tasks, func(spec *vakrav1.RunSpec) { plan(spec); spec.Sample = sample }
	return r
}

func withHoles(r madeUpRun) madeUpRun {
	edit := r.edit
	r.edit = func(record *vakrav1.EpisodeRecord) {
		if edit(record); strings.HasSuffix(record.GetKey().GetTask(), "1") {
			record.Result, record.Verdict, record.Hole = nil, nil, "outage"
		}
	}
	return r
}

func judgedByAModel(spec *vakrav1.RunSpec) { spec.Judge = &vakrav1.JudgeSpec{Name: "openai/judge"} }

func TestTheHistoryInABrowser(t *testing.T) {
	tab, runs := browser.Start(t), t.TempDir()
	const marked = "n3 <img src=x>&#"
	for name, run := range map[string]madeUpRun{
		"n1":       checkpoint(1, 0.95),
		"n2":       checkpoint(2, 0.2),
		marked:     checkpoint(3, 0.5, func(spec *vakrav1.RunSpec) { spec.Tags["note"] = markup }),
		"n4":       withHoles(checkpoint(4, 0.5)),
		"n5":       drawn(t, checkpoint(5, 0.6), 2),
		"later/n6": checkpoint(6, 0.6, judgedByAModel),
		"later/n7": checkpoint(7, 0.6, judgedByAModel),
		"untagged": checkpoint(8, 0.6, func(spec *vakrav1.RunSpec) { spec.Tags = nil }),
		"broken":   checkpoint(9, 0.6),
	} {
		run.write(t, filepath.Join(runs, name))
	}
	check(t, os.WriteFile(filepath.Join(runs, "broken", "summary.json"), []byte("{"), 0o600))
	summary, err := results.ReadSummary(filepath.Join(runs, "n5"))
	check(t, err)
	summary.Agents[0].Against = &results.Against{Out: "../runs/n1/", Agent: "ckpt-1000"}
	var rewritten bytes.Buffer
	check(t, errors.Join(summary.WriteJSON(&rewritten), os.WriteFile(filepath.Join(runs, "n5", "summary.json"), rewritten.Bytes(), 0o600)))
	page := serve(t, runs)
	step := func(name string, test func(*testing.T, *browser.Tab)) {
		t.Run(name, func(t *testing.T) {
			b := tab.For(t)
			b.Open(page)
			test(t, b)
		})
	}
	wantLines := func(t *testing.T, b *browser.Tab, want ...int) {
		t.Helper()
		got := browser.Eval[[]int](b, `[...document.querySelector(".trend").querySelectorAll("polyline")].map((line) => line.points.length)`)
		if !slices.Equal(got, want) {
			t.Errorf("the lines join %v runs; want %v", got, want)
		}
	}

	step("a line joins only what can be compared, and the page says why", func(t *testing.T, b *browser.Tab) {
		wantLines(t, b, 4, 2)
		b.Want("main", "Score by step", "1 run cannot be read", "broken: parse", "for want of a number as the tag step: untagged", "Multi-hop")
		b.Want(".groups", "Group B · 2 runs", "The judge is openai/judge with built-in prompts, not rules", "n4 ckpt-4000: Incomplete, with 4 holes")
		b.Await(`document.querySelector(".trend a.part").textContent.includes("n5")`)
		b.Want(".runs", "A sample of 16 of 32 tasks")
		b.Go("#history?x=time&metric=strict")
		b.Want("main", "Strict by time")
		wantLines(t, b, 5, 2)
		b.Go("#history?lines=agent")
		wantLines(t, b)
		b.Go("#history?tag=step=2000")
		b.Want("main", "1 of 8 runs")
	})

	step("a click gives the figures of vakra compare, and a flip its episode", func(t *testing.T, b *browser.Tab) {
		want, err := compare.Run(t.Context(), compare.Options{Base: filepath.Join(runs, "n1"), New: filepath.Join(runs, "n2")})
		check(t, err)
		b.Click(`.trend a[href*="new=n2"] .dot`)
		b.AwaitView("#pair?base=n1")
		b.Want("h1", "n2 against n1")
		b.Want(".tiles", "Worse")
		b.Want(".change tbody tr", want.Pairs[0].Overall.Cells()...)
		b.Want("main", fmt.Sprintf("Worse on %d, and better on %d.", len(want.Pairs[0].Worse), len(want.Pairs[0].Better)), "How many berths")
		b.ClickToLoad(".flips a.row")
		b.Want("main", "ckpt-2000", "There were no fewer than", want.Pairs[0].Worse[0].ID)
		b.ClickToLoad(".title a")
		b.Want("h1", "History")
	})

	step("any run can be the base, and a comparison across groups says so", func(_ *testing.T, b *browser.Tab) {
		b.Want(`.runs a[href*="new=n5"][title="With n1"]`, "Compare") // which it was run against
		b.Go("#history?against=n1")
		b.Click(`.runs a[href*="new=later%2Fn7"]`)
		b.AwaitView("#pair?base=n1")
		b.Want(".notice", "different groups", "The judges differ")
	})

	step("users' text stays text, on a phone too", func(t *testing.T, b *browser.Tab) {
		b.Resize(360, 740)
		defer b.Resize(900, 600)
		b.Open(page)
		b.Want(".runs", marked, markup)
		for _, view := range []string{browser.Eval[string](b, `document.querySelector('.runs a[href*="new=n3"]').hash`), "#history"} {
			b.Go(view)
			b.Want("main", marked)
			if bad := browser.Eval[int](b, `document.querySelectorAll("img").length + document.documentElement.scrollWidth - innerWidth`); bad > 0 {
				t.Errorf("%s has a picture, or is too wide, by %d", view, bad)
			}
		}
		b.ClickToLoad(`.runs a.row[href*="n3"]`)
		b.Want("header", marked)
		b.Go("#about")
		b.Want("main", "note="+markup+", step=3000")
	})

	step("a wrong address is explained", func(_ *testing.T, b *browser.Tab) {
		for view, want := range map[string]string{
			"#pair?base=..&new=n1": "No such run", "#history?tag=a=b": "No run matches", "#history?x=tag:constructor&lines=tag:none": "Score by step",
			"#pair?base=n1&base_agent=ckpt-1000&new=n1&new_agent=ckpt-1000": "cannot be compared",
		} {
			b.Go(view)
			b.Want("main", want)
		}
	})
}

// BenchmarkHistory gives the figures of docs/benchmarks.md.
func BenchmarkHistory(b *testing.B) {
	runs, run := b.TempDir(), checkpoint(1, 0.6)
	run.domains, run.tasks = 50, 26
	run.write(b, filepath.Join(runs, "1"))
	summary, err := results.ReadSummary(filepath.Join(runs, "1"))
	check(b, err)
	var text bytes.Buffer
	for step := 2; step <= 300; step++ {
		dir := filepath.Join(runs, fmt.Sprint(step))
		summary.Manifest.Tags["step"] = fmt.Sprint(1000 * step)
		text.Reset()
		check(b, errors.Join(summary.WriteJSON(&text), os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, results.SummaryFile), text.Bytes(), 0o600),
			os.Link(filepath.Join(runs, "1", results.EpisodesFile), filepath.Join(dir, results.EpisodesFile))))
	}
	before, began := heapBytes(), time.Now()
	page := serve(b, runs)
	ready, held := time.Since(began), heapBytes()-before
	tab := browser.Start(b)
	var opening, pairing time.Duration
	for b.Loop() {
		began := time.Now()
		tab.Open(page)
		browser.Eval[int](tab, `document.body.offsetHeight`)
		opened := time.Now()
		tab.Go(browser.Eval[string](tab, `document.querySelector('.runs a[href^="#pair"]').hash`))
		tab.Want(".change", "5200")
		opening, pairing = opening+opened.Sub(began), pairing+time.Since(opened)
	}
	for unit, figure := range map[string]float64{
		"summary-kB": float64(text.Len()) / 1e3, "start-s": ready.Seconds(), "server-heap-MB": held / 1e6,
		"open-s": opening.Seconds() / float64(b.N), "pair-s": pairing.Seconds() / float64(b.N),
	} {
		b.ReportMetric(figure, unit)
	}
}
