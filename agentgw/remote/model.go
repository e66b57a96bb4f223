package remote

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// badNameWords tells the agent's mistake, a model that does not exist, from the
// operator's, a key or an address that does not work. Both are [model.Misconfigured].
var badNameWords = regexp.MustCompile(`(?i)not PROVIDER/NAME|unknown provider|the name goes into|model_not_found|\b404\b[^;]*\b(model|deployment)`)

// reservedField matches what would change the call that is counted, or have a proxy
// such as LiteLLM send it, and its key, to another address or model. Servers written
// in Go read a field's name in any case.
var reservedField = regexp.MustCompile(`(?i)^(models?|messages|tools|stream|n|api_base|base_url|api_key|.*fallback.*|model_list|user_config|deployment_id|extra_body)$`)

// callModel is the one way to a model, so it holds the agent to its grant.
func (v visit) callModel(req *vakrav1.CallModelRequest) (*vakrav1.CallModelResponse, error) {
	if v.grant != nil && !v.grant.MayCall(req.GetModel()) {
		return nil, refuse(forbidden, "the token %q is not granted the model %.100q; it may call %s, and `vakra credentials token --model` grants others",
			v.grant.Name, req.GetModel(), cmp.Or(strings.Join(v.grant.Models, ", "), "none"))
	}
	return v.complete(req)
}

// countModelCall counts failed calls too: each may have reached a provider.
func (e *episode) countModelCall() error {
	most := max(leastModelCalls, modelCallsPerStep*int64(e.claim.GetAgent().GetMaxSteps()))
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.modelCalls++; e.modelCalls > most {
		return refuse(callLimit, "the episode has made its %d model calls; answer now, or run with a higher --max-steps", most)
	}
	return nil
}

func (e *episode) complete(req *vakrav1.CallModelRequest) (*vakrav1.CallModelResponse, error) {
	if _, err := e.enter(); err != nil {
		return nil, err
	}
	defer e.calls.Done()
	if err := checkModelCall(req); err != nil {
		return nil, refuse(badRequest, "%v", err)
	}
	if err := e.countModelCall(); err != nil {
		return nil, err
	}
	began := e.clock.pause()
	if began >= e.clock.limit {
		defer e.clock.resume(began)
		return nil, e.modelFailed(&model.Error{Kind: model.OutOfTime})
	}
	request := &model.Request{Messages: req.GetMessages(), Tools: req.GetTools(), Sampling: req.GetSampling()}
	reply, took, err := e.model(req.GetModel()).Complete(e.calling, request, e.clock.limit-began)
	defer e.clock.resume(began + took)
	if err != nil {
		return nil, e.modelFailed(err)
	}
	message := proto.CloneOf(reply.Message)
	nameCalls(message, req.GetMessages())
	e.record(reply, req.GetMessages(), message)
	return &vakrav1.CallModelResponse{Message: message, Usage: reply.Usage}, nil
}

// checkModelCall finds what would otherwise fail on our side, and look like our fault.
func checkModelCall(req *vakrav1.CallModelRequest) error {
	if req.GetModel() == "" {
		return errors.New(`give "model", as PROVIDER/NAME`)
	}
	if len(req.GetMessages()) == 0 {
		return errors.New(`give at least one of "messages"`)
	}
	for i, m := range req.GetMessages() {
		if m.GetRole() < vakrav1.Role_ROLE_SYSTEM || m.GetRole() > vakrav1.Role_ROLE_TOOL {
			return fmt.Errorf("messages[%d] needs a role", i)
		}
		badCall := func(c *vakrav1.ToolCall) bool { return asObject(c.GetProviderData()) == nil }
		if asObject(m.GetProviderData()) == nil || slices.ContainsFunc(m.GetToolCalls(), badCall) {
			return fmt.Errorf("messages[%d]: provider_data must be a JSON object; send it back as it came", i)
		}
	}
	for i, tool := range req.GetTools() {
		if tool.GetName() == "" || !isSchema(tool.GetInputSchema()) {
			return fmt.Errorf("tools[%d] needs a name, and a schema that is a JSON object", i)
		}
	}
	extra := asObject(req.GetSampling().GetExtraBody())
	if extra == nil {
		return errors.New("extra_body must be a JSON object")
	}
	for _, field := range slices.Sorted(maps.Keys(extra)) {
		if reservedField.MatchString(field) {
			return fmt.Errorf("the extra field %q is the gateway's to set; leave it out", field)
		}
	}
	return nil
}

// asObject returns nil unless text is empty or a JSON object.
func asObject(text string) fields {
	var f fields
	if json.Unmarshal([]byte(cmp.Or(text, "{}")), &f) != nil {
		return nil
	}
	return f
}

// model keeps one for each name, since it counts the attempt's calls to replay them.
func (e *episode) model(name string) agent.Model {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.models[name] == nil {
		e.models[name] = e.backend.Model(e.claim, name)
	}
	return e.models[name]
}

// modelFailed ends the episode if err should, and returns the agent's refusal.
func (e *episode) modelFailed(err error) error {
	if fault, ok := errors.AsType[*model.Error](err); ok {
		switch {
		case fault.Kind == model.Rejected:
			return refuse(badRequest, "%s", fault.Message)
		case fault.Kind == model.Misconfigured && badNameWords.MatchString(fault.Message):
			return refuse(unknownModel, "%s", fault.Message)
		case fault.Kind == model.ContextOverflow:
			return refuse(contextOverflow, "%s", fault.Message)
		case fault.Kind == model.BadToolCall:
			e.mu.Lock()
			defer e.mu.Unlock()
			model.Record(e.ending, &model.Reply{Usage: &vakrav1.Usage{ModelCalls: 1}})
			return refuse(badToolCall, "%s", fault.Message)
		case fault.Kind == model.OutputLimit:
			e.end(&vakrav1.Ending{Status: vakrav1.Status_STATUS_OUTPUT_LIMIT, Error: fault.Message}, nil)
			return e.closed()
		case fault.Kind == model.OutOfTime:
			e.timeOut()
			return e.closed()
		}
	}
	e.abort(fmt.Errorf("a remote agent's model call: %w", err))
	return e.closed()
}

// nameCalls gives each call an id of its own. Some servers give none, or the same
// one every time, and frameworks pair results with calls by it.
func nameCalls(reply *vakrav1.Message, history []*vakrav1.Message) {
	used := map[string]bool{"": true}
	for _, m := range history {
		for _, call := range m.GetToolCalls() {
			used[call.GetId()] = true
		}
	}
	for _, call := range reply.GetToolCalls() {
		// The ids follow from the conversation, so that a later attempt's requests
		// are the same and can be replayed. Mistral takes only nine letters and digits.
		for n := len(used); used[call.GetId()]; n++ {
			call.Id = fmt.Sprintf("call%05d", n)
		}
		used[call.GetId()] = true
	}
}

// record counts a reply, and makes its conversation the transcript.
func (e *episode) record(reply *model.Reply, asked []*vakrav1.Message, said *vakrav1.Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	model.Record(e.ending, reply)
	e.ending.Transcript = nil
	for _, m := range asked {
		m = proto.CloneOf(m)
		m.ResponseOfCall, m.Usage = nil, nil // these are ours to say
		if m.GetRole() == vakrav1.Role_ROLE_TOOL {
			if step, ok := e.responses[sha256.Sum256([]byte(m.GetContent()))]; ok {
				m.Content, m.ResponseOfCall = "", &step // the executor has it
			}
		}
		e.ending.Transcript = append(e.ending.Transcript, m)
	}
	said = proto.CloneOf(said)
	said.Usage = reply.Usage
	e.ending.Transcript = append(e.ending.Transcript, said)
}
