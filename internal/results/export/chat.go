package export

import (
	"fmt"
	"io"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// example is a line of OpenAI's format for supervised fine-tuning. It has no
// field for the episode's name, because OpenAI refuses a file with other keys.
type example struct {
	Messages []message  `json:"messages"`
	Tools    []chatTool `json:"tools,omitempty"`
}

type chatEncoder struct {
	out    io.Writer
	offers offers
	// askedForFailures is whether failed episodes are in the file on purpose.
	askedForFailures bool
	experiments      bool

	rebuilt, failed, shortened, withoutTools int
}

func newChat(w io.Writer, lists *results.ToolLists, o Options) *chatEncoder {
	return &chatEncoder{
		out: w, offers: offers{lists: lists, limit: o.MaxTools}, experiments: o.Experiments,
		askedForFailures: o.Choice.Passed || o.Choice.Failed || len(o.Choice.Failures) > 0,
	}
}

func (c *chatEncoder) add(e *results.Episode) (string, error) {
	if e.Experiment != nil && !c.experiments {
		return "repaired or under tool faults, which --experiments takes", nil
	}
	// A conversation must end with something for the model to learn.
	if e.Status != results.StatusAnswered || len(words(e.Answer)) == 0 {
		return "with no answer", nil
	}
	messages := fromTranscript(e)
	if messages == nil {
		if messages = fromCalls(e); len(e.Messages) > 0 {
			c.rebuilt++
		}
	}
	tools, shortened, err := c.offers.of(e)
	switch {
	case err != nil:
		return "", err
	case shortened:
		c.shortened++
	case len(tools) == 0 && e.Tools != nil && e.Tools.Offered > 0:
		c.withoutTools++
	}
	if e.Strict != nil && *e.Strict == 0 && !c.askedForFailures {
		c.failed++
	}
	return "", results.WriteLine(c.out, example{messages, tools})
}

func (c *chatEncoder) finish() (notes []string, _ error) {
	for _, note := range []struct {
		n    int
		text string
	}{
		{c.failed, "The file has %s that failed; --passed leaves such out."},
		{c.rebuilt, "Rebuilt %s from the tool calls, since the agent's messages were not one whole conversation."},
		{c.shortened, "Shortlisted the tools of %s; --max-tools 0 keeps all."},
		{c.withoutTools, "Warning: wrote %s with no tool definitions, which tools.jsonl lacks."},
	} {
		if note.n > 0 {
			notes = append(notes, fmt.Sprintf(note.text, plain.Count(note.n, "episode")))
		}
	}
	return notes, nil
}
