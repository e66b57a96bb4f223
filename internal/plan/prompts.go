package plan

import (
	"context"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// samplePrompts returns a large opening prompt of each capability, for the models'
// probes. One that cannot be made is left out: its episodes will say why.
func samplePrompts(ctx context.Context, src suite.Source, domains []*domain, topK int) []*vakrav1.PromptSample {
	var samples []*vakrav1.PromptSample
	for _, capability := range suite.Capabilities {
		chosen := slices.DeleteFunc(slices.Clone(domains), func(d *domain) bool {
			return !slices.ContainsFunc(d.chosen, func(t suite.Task) bool { return t.Capability == capability })
		})
		if len(chosen) == 0 {
			continue
		}
		d := slices.MaxFunc(chosen, func(a, b *domain) int { return a.toolBytes(topK) - b.toolBytes(topK) })
		task := slices.MaxFunc(d.chosenIn(capability), func(a, b suite.Task) int { return textBytes(&a) - textBytes(&b) })
		if offers, err := measureOffers(ctx, src, d.name, []suite.Task{task}); err == nil {
			samples = append(samples, &vakrav1.PromptSample{Tools: offers[0].list, TextBytes: int64(textBytes(&task)) + offers[0].tableTokens*bytesPerToken})
		}
	}
	return samples
}

// toolBytes ranks domains without opening each. The tools of capability 1 differ little.
func (d *domain) toolBytes(topK int) (n int) {
	for _, tool := range d.tools.SQL {
		n += len(tool.Name) + len(tool.Description) + 100*(1+len(tool.Parameters))
	}
	if count := len(d.tools.SQL); topK > 0 && count > topK {
		return n * topK / count
	}
	return n
}

func textBytes(task *suite.Task) int {
	n := len(task.Policy) + len(task.Query)
	for _, turn := range task.History {
		n += len(turn.Query) + len(turn.Answer)
	}
	return n
}
