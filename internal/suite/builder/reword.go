package builder

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Writer is a model that rewords text. It is safe for concurrent use.
type Writer interface {
	// Name is PROVIDER/NAME.
	Name() string
	// Probe fails if no call could work.
	Probe(ctx context.Context) error
	// Rewrite returns "" if the model declines this text. An error ends the build.
	Rewrite(ctx context.Context, instructions, text string) (string, error)
}

// WriterReport says what a writer changed.
type WriterReport struct {
	Model        string    `json:"model"`
	Questions    int       `json:"questions"`
	Descriptions int       `json:"descriptions"`
	Refused      []Refusal `json:"refused"`
}

// Refusal is a rewording that was not kept.
type Refusal struct {
	Domain string `json:"domain"`
	// Subject is a task's id or a tool's name.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`
}

const (
	forQuestions = `Reword the user's text, which is a question for a benchmark, as a person would ask it. Keep its meaning exactly. ` +
		`Copy every name, number, date and quoted value as it is written, and add none. Do not answer it or any part of it. Reply with the new wording alone.`
	forDescriptions = `Reword the user's text, which describes an API endpoint, so that it reads well. Keep every condition and every table that it names. ` +
		`Copy every name in backticks, every number and every quoted value as it is written, and add no example. Reply with the new wording alone.`
	// inFlight is a ceiling. The gateway holds the model to its own limits.
	inFlight = 16
)

// passage is a text that may be reworded.
type passage struct {
	Refusal
	instructions string
	text, author *string
	// objection says what is wrong with a wording besides its values, or "".
	objection func(text string) string
	kept      *int
}

func reword(ctx context.Context, writer Writer, domains []*domain, progress io.Writer) (*WriterReport, error) {
	report := &WriterReport{Model: writer.Name(), Refused: []Refusal{}}
	var all []*passage
	for _, d := range domains {
		for _, t := range d.tasks {
			all = append(all, &passage{Refusal{d.name, t.ID, ""}, forQuestions, &t.Query, &t.WrittenBy, t.objection, &report.Questions})
		}
		hasTools := len(d.content().Tools) > 0
		for _, e := range d.endpoints {
			if e.used && hasTools {
				objection := func(text string) string { return d.objection(e, text) }
				all = append(all, &passage{Refusal{d.name, e.Tool.Name, ""}, forDescriptions, &e.Tool.Description, &e.Tool.WrittenBy, objection, &report.Descriptions})
			}
		}
	}
	fmt.Fprintf(progress, "asking %s to reword %d texts\n", writer.Name(), len(all))
	replies := make([]string, len(all))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(inFlight)
	for i, p := range all {
		workers.Go(func() (err error) {
			replies[i], err = writer.Rewrite(ctx, p.instructions, *p.text)
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, fmt.Errorf("reword: %w; nothing was written, and the replies so far are kept for the next try", err)
	}
	for i, p := range all {
		text := strings.TrimSpace(strings.ToValidUTF8(replies[i], ""))
		if p.Reason = changedValues(*p.text, text); p.Reason == "" {
			p.Reason = p.objection(text)
		}
		if p.Reason != "" {
			report.Refused = append(report.Refused, p.Refusal)
		} else {
			*p.text, *p.author = text, writer.Name()
			*p.kept++
		}
	}
	return report, nil
}

var (
	numbers = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	quoted  = regexp.MustCompile("\"([^\"]+)\"|`([^`]+)`|“([^”]+)”")
)

// changedValues says how a rewording fails to hold the same numbers and quoted values, or "".
func changedValues(before, after string) string {
	switch {
	case after == "":
		return "the model gave no text"
	case after == before:
		return "it is the same"
	case len(after) > 2*len(before)+200:
		return "it is far longer"
	}
	for _, way := range [][3]string{{before, after, "it loses "}, {after, before, "it adds "}} {
		others := numbers.FindAllString(way[1], -1)
		for _, number := range numbers.FindAllString(way[0], -1) {
			if !slices.Contains(others, number) {
				return way[2] + number
			}
		}
		for _, match := range quoted.FindAllStringSubmatch(way[0], -1) {
			if value := match[1] + match[2] + match[3]; !strings.Contains(way[1], strings.TrimRight(value, ".,?")) {
				return way[2] + english.Quote(value)
			}
		}
	}
	return ""
}

func (t *task) objection(text string) string {
	for _, value := range t.given {
		if english.States(t.Query, value) && !english.States(text, value) {
			return "it loses " + english.Quote(value)
		}
	}
	if t.chain != nil && t.chain.Betrayed(text) || slices.ContainsFunc(t.answer(), func(v any) bool { return newIn(text, t.Query, v) }) {
		return "it gives away a value that has to be found"
	}
	return ""
}

// objection refuses a description that states a value of one of its tasks.
func (d *domain) objection(e *endpoint, text string) string {
	for _, t := range d.tasks {
		if slices.ContainsFunc(t.steps, func(s step) bool { return s.endpoint == e }) &&
			slices.ContainsFunc(slices.Concat(t.given, t.answer()), func(v any) bool { return newIn(text, e.Tool.Description, v) }) {
			return "it gives away a value of " + t.ID
		}
	}
	return ""
}

func newIn(text, before string, value any) bool {
	return value != nil && english.Betrays(text, value) && len(english.Mentions(text, value)) > 0 && !english.States(before, value)
}

func (t *task) answer() []any {
	value, _ := pyjson.Parse(t.Gold.Answer) // we wrote it
	return slices.Collect(pyjson.Leaves(value))
}
