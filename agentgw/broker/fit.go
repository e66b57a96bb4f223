package broker

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// leastRoom is the smallest limit on a reply that the gateway sets by itself.
const leastRoom = 1024

const temperatureWarning = "the model refuses the default temperature of 0, so none is sent"

var (
	temperatureWords = regexp.MustCompile(`(?i)temperature|greedy`)
	descriptionLimit = regexp.MustCompile(`(?i)description\b.{0,80}?(?:maximum length(?: of| is)?|at most|exceeds?|longer than) (\d{2,6})\b`)
)

// sender makes a request as it is. The turn is that of the last try, if there was one.
type sender func(*model.Request) (*model.Reply, *turn, error)

// fitting is how requests must differ from ours for a model to take them. It never
// touches a setting that the user gave.
type fitting struct {
	noTemperature bool
	// room replaces the limit on a reply that a format sets by default.
	room int64
	// description is the most bytes in a tool's.
	description int
}

// fitKey has the settings on which a refusal may depend.
type fitKey struct {
	effort  string
	budget  int64
	hasTopP bool
}

// mostFittings keeps a remote agent that varies its settings from filling memory.
const mostFittings = 64

func keyOf(s *vakrav1.Sampling) fitKey {
	return fitKey{s.GetReasoningEffort(), s.GetReasoningBudget(), s.GetTopP() != 0}
}

func (e *Endpoint) fitting(s *vakrav1.Sampling) fitting {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.fittings[keyOf(s)]
}

// fitted sends a request, and again without whatever of ours the model refuses. What
// then worked is kept for later requests.
func (e *Endpoint) fitted(req *model.Request, send sender) (*model.Reply, *turn, error) {
	f := e.fitting(req.Sampling)
	for kept, crowded := f, false; ; {
		sent, warning := f.apply(req)
		reply, t, err := send(sent)
		if fault, ok := errors.AsType[*model.Error](err); ok && f.mend(sent, req, fault) {
			crowded = crowded || fault.Kind == model.ContextOverflow
			continue
		}
		if err != nil {
			return nil, t, err
		}
		if warning != "" {
			reply.Warning = warning
		}
		if crowded {
			f.room = kept.room // that was this prompt's need, and not the model's
		}
		if f != kept {
			e.mu.Lock()
			if len(e.fittings) < mostFittings {
				e.fittings[keyOf(req.Sampling)] = f
			}
			e.mu.Unlock()
		}
		return reply, t, nil
	}
}

// mend reports whether it has changed something that the refusal of sent names.
func (f *fitting) mend(sent, asked *model.Request, refusal *model.Error) bool {
	if refusal.Kind != model.Rejected && refusal.Kind != model.ContextOverflow {
		return false
	}
	if s := sent.Sampling; s.GetDefaultTemperature() && s.Temperature != nil && temperatureWords.MatchString(refusal.Message) {
		f.noTemperature = true
		return true
	}
	if found := descriptionLimit.FindStringSubmatch(refusal.Message); found != nil {
		limit, _ := strconv.Atoi(found[1]) // it has at most six digits
		f.description = limit
		return slices.ContainsFunc(sent.Tools, func(t *vakrav1.Tool) bool { return len(t.GetDescription()) > limit })
	}
	if limitsReply(asked.Sampling) || asked.Sampling.GetReasoningBudget() > 0 || !model.NamesReplyLimit(refusal.Message) || f.room == leastRoom {
		return false
	}
	if f.room /= 2; f.room == 0 {
		f.room = model.ReplyRoom
	}
	return true
}

// apply also says what a user should know of the changes.
func (f fitting) apply(req *model.Request) (_ *model.Request, warning string) {
	if f == (fitting{}) {
		return req, ""
	}
	var warnings []string
	fitted := withSampling(req, func(s *vakrav1.Sampling) {
		if f.noTemperature && s.GetDefaultTemperature() && s.Temperature != nil {
			s.Temperature, warnings = nil, append(warnings, temperatureWarning)
		}
		if f.room > 0 && !limitsReply(s) {
			s.MaxTokens = &f.room
		}
	})
	long := func(t *vakrav1.Tool) bool { return f.description > 0 && len(t.GetDescription()) > f.description }
	if slices.ContainsFunc(req.Tools, long) {
		fitted.Tools = slices.Clone(req.Tools)
		for i, tool := range req.Tools {
			if long(tool) {
				fitted.Tools[i] = proto.CloneOf(tool)
				fitted.Tools[i].Description = strings.ToValidUTF8(tool.GetDescription()[:f.description], "")
			}
		}
		warnings = append(warnings, fmt.Sprintf("tools' descriptions are shortened to %d characters, the most that the model's server takes", f.description))
	}
	return fitted, strings.Join(warnings, "; ")
}

// limitsReply reports whether the settings give a reply's length, under any name.
func limitsReply(s *vakrav1.Sampling) bool {
	return s.GetMaxTokens() != 0 || model.NamesReplyLimit(s.GetExtraBody()) || strings.Contains(s.GetExtraBody(), "_predict")
}

func withSampling(req *model.Request, change func(*vakrav1.Sampling)) *model.Request {
	changed := *req
	changed.Sampling = &vakrav1.Sampling{}
	proto.Merge(changed.Sampling, req.Sampling)
	change(changed.Sampling)
	return &changed
}
