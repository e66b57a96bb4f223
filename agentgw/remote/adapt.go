package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// An agent writes its settings for the model that it names. When the run's model stands in
// for that one, a setting that it refuses is no fault of the agent's, so the call is made
// again without.

// Settings that go by several names. Any other is named as its field is.
const (
	replyLimit = "max_tokens"
	reasoning  = "reasoning"
)

var (
	reasoningWords  = regexp.MustCompile(`(?i)reasoning|think|effort|output_config`)
	reasoningFields = []string{"reasoning", "thinking", "output_config"}
)

// mostUnsent bounds the tries of one call.
const mostUnsent = 8

// adapted makes a call, without the settings that its model is known or found to refuse.
func (e *episode) adapted(call modelCall, limit time.Duration) (reply *model.Reply, took time.Duration, err error) {
	key := unsentKey{call.name, call.replaced}
	e.mu.Lock()
	unsent := slices.Clone(e.unsent[key])
	e.mu.Unlock()
	for overflow := error(nil); ; {
		sent, missing := without(call, unsent)
		reply, took, err = e.model(call.name).Complete(e.calling, sent, limit)
		if name := refusedSetting(err, sent, call.replaced); name != "" && len(unsent) < mostUnsent {
			if unsent = append(unsent, name); model.Class(err) == model.KindNames[model.ContextOverflow] {
				overflow = err
			}
			continue
		}
		if overflow != nil && model.Class(err) == model.KindNames[model.Rejected] {
			err = overflow // the agent can act on that, and the refusal is of our change
		}
		if err == nil && len(missing) > 0 {
			e.warn(fmt.Sprintf("%s refuses the agent's %s, so calls went without", call.name, strings.Join(missing, ", ")))
			e.mu.Lock()
			e.unsent[key] = unsent
			e.mu.Unlock()
		}
		return reply, took, err
	}
}

type unsentKey struct {
	model    string
	replaced bool
}

// refusedSetting returns the setting that a refusal names, if the call can do without it. Any
// call can do without a high limit on its reply, and without telling a model not to reason.
func refusedSetting(err error, sent *model.Request, replaced bool) string {
	fault, ok := errors.AsType[*model.Error](err)
	if !ok || sent.Options == nil || fault.Kind != model.Rejected && fault.Kind != model.ContextOverflow {
		return ""
	}
	_, words, _ := strings.Cut(fault.Message, ": ") // a model's own name may hold such a word
	s, own := sent.Sampling, asObject(sent.Options.GetOwnFields())
	reasons := s.GetReasoningEffort() != "" || slices.ContainsFunc(reasoningFields, func(name string) bool { return own[name] != nil })
	switch {
	case s.GetMaxTokens() > model.ReplyRoom && (fault.Kind == model.ContextOverflow || model.NamesReplyLimit(words)):
		return replyLimit
	case fault.Kind != model.Rejected:
		return ""
	case reasons && (replaced || s.GetReasoningEffort() == "none") && reasoningWords.MatchString(words):
		return reasoning
	case !replaced:
		return ""
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(own)), maps.Keys(asObject(s.GetExtraBody())))
	for name, set := range map[string]bool{"temperature": s.Temperature != nil, "top_p": s.TopP != nil, "seed": s.Seed != nil} {
		if set {
			names = append(names, name)
		}
	}
	for word := range strings.FieldsFuncSeq(words, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if slices.Contains(names, word) {
			return word
		}
	}
	return ""
}

// without returns a call's request less some settings, and those of them that it had.
func without(call modelCall, settings []string) (_ *model.Request, missing []string) {
	if len(settings) == 0 || call.Options == nil {
		return call.Request, nil
	}
	req := *call.Request
	req.Sampling, req.Options = proto.CloneOf(req.Sampling), proto.CloneOf(req.Options)
	s, o := req.Sampling, req.Options
	for _, name := range settings {
		size, fields := proto.Size(s)+proto.Size(o), []string{name}
		switch name {
		case replyLimit:
			if s.GetMaxTokens() > model.ReplyRoom {
				s.MaxTokens = nil
			}
		case reasoning:
			if !call.replaced && s.GetReasoningEffort() != "none" {
				continue
			}
			s.ReasoningEffort, fields = "", reasoningFields
		case "temperature":
			s.Temperature = nil
		case "top_p":
			s.TopP = nil
		case "seed":
			s.Seed = nil
		}
		s.ExtraBody, o.OwnFields = lessFields(s.GetExtraBody(), fields), lessFields(o.GetOwnFields(), fields)
		if proto.Size(s)+proto.Size(o) < size {
			missing = append(missing, name)
		}
	}
	return &req, missing
}

func lessFields(text string, names []string) string {
	fields := asObject(text)
	had := len(fields)
	for _, name := range names {
		delete(fields, name)
	}
	if len(fields) == had {
		return text
	}
	data, _ := json.Marshal(fields) // they were just read as JSON
	return string(data)
}
