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

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/memo"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// badNameWords tells the agent's mistake, a model that does not exist, from the
// operator's, a key or an address that does not work. Both are [model.Misconfigured].
var badNameWords = regexp.MustCompile(`(?i)not PROVIDER/NAME|unknown provider|the name goes into|provider has no embeddings|model_not_found|\b404\b[^;]*\b(model|deployment)`)

// reservedField matches what would change the call that is counted, or have a proxy
// such as LiteLLM send it, and its key, to another address or model. Servers written
// in Go read a field's name in any case.
var reservedField = regexp.MustCompile(`(?i)^(models?|messages|tools|stream|n|api_base|base_url|api_key|.*fallback.*|model_list|user_config|deployment_id|extra_body)$`)

// checkedSchemas spares reading the same tools for every call.
var checkedSchemas = memo.New[string, bool](32 << 20)

// modelCall is a call by any route.
type modelCall struct {
	*model.Request
	// name and replaced are what [episode.resolve] gives.
	name     string
	replaced bool
	warning  string
}

// callModel is the one way to a chat model. Its reply has its usage.
func (v visit) callModel(call modelCall) (*vakrav1.Message, error) {
	if err := checkModelCall(call.Request); err != nil {
		return nil, cmp.Or(v.closed(), refuse(badRequest, "%v", err))
	}
	if err := v.beginModelCall(call.name); err != nil {
		return nil, err
	}
	defer v.calls.Done()
	began := v.clock.pause()
	if began >= v.clock.limit {
		defer v.clock.resume(began)
		return nil, v.modelFailed(call.name, &model.Error{Kind: model.OutOfTime})
	}
	// The built-in loop's temperature is 0 if the model takes it, so an agent that copies it
	// must not fail on a model that it did not choose.
	if s := call.Sampling; s != nil && s.Temperature != nil && s.GetTemperature() == 0 && call.name == v.claim.GetAgent().GetRemote().GetModel() {
		s.DefaultTemperature = true
	}
	reply, took, err := v.adapted(call, v.clock.limit-began)
	defer v.clock.resume(began + took)
	if err != nil {
		return nil, v.modelFailed(call.name, err)
	}
	v.refused.Store(nil)
	message := proto.CloneOf(reply.Message)
	message.Usage = reply.Usage
	nameCalls(message, call.Messages)
	v.record(reply, call.Messages, message)
	v.warn(call.warning)
	return message, nil
}

// beginModelCall admits a call to any model. Unless it fails, the caller owes v.calls.Done.
func (v visit) beginModelCall(name string) error {
	if err := v.mayCall(name); err != nil {
		return err
	}
	if _, err := v.enter(); err != nil {
		return err
	}
	err := v.countModelCall()
	if err != nil {
		v.calls.Done()
	}
	return err
}

// warn adds to the episode's warnings, during a call.
func (e *episode) warn(warning string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	model.Record(e.ending, &model.Reply{Warning: warning})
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

// checkModelCall finds what would otherwise fail on our side, and look like our fault.
func checkModelCall(req *model.Request) error {
	if len(req.Messages) == 0 {
		return errors.New(`give at least one of "messages"`)
	}
	for i, m := range req.Messages {
		if m.GetRole() < vakrav1.Role_ROLE_SYSTEM || m.GetRole() > vakrav1.Role_ROLE_TOOL {
			return fmt.Errorf("messages[%d] needs a role", i)
		}
		badCall := func(c *vakrav1.ToolCall) bool { return asObject(c.GetProviderData()) == nil }
		if asObject(m.GetProviderData()) == nil || slices.ContainsFunc(m.GetToolCalls(), badCall) {
			return fmt.Errorf("messages[%d]: provider_data must be a JSON object; send it back as it came", i)
		}
	}
	for i, tool := range req.Tools {
		if tool.GetName() == "" || !isSchema(tool.GetInputSchema()) {
			return fmt.Errorf("tools[%d] needs a name, and a schema that is a JSON object", i)
		}
	}
	extra := asObject(req.Sampling.GetExtraBody())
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

func isSchema(schema string) bool {
	return checkedSchemas.Value(schema, func() (bool, int) { return asObject(schema) != nil, len(schema) })
}

// asObject returns nil unless text is empty or a JSON object.
func asObject(text string) (f map[string]json.RawMessage) {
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

// modelFailed ends the episode if err should, and returns the agent's refusal. The agent
// did not choose the run's model, so it is not blamed for that one's name or its refusals.
func (e *episode) modelFailed(name string, err error) error {
	runs := name == e.claim.GetAgent().GetRemote().GetModel()
	if fault, ok := errors.AsType[*model.Error](err); ok {
		switch {
		case fault.Kind == model.Rejected:
			if runs {
				e.refused.Store(fault)
			}
			return refuse(badRequest, "%s", fault.Message)
		case fault.Kind == model.Misconfigured && !runs && badNameWords.MatchString(fault.Message):
			return refuse(unknownModel, "%s", fault.Message)
		case fault.Kind == model.ContextOverflow:
			return refuse(contextOverflow, "%s", fault.Message)
		case fault.Kind == model.BadToolCall:
			e.mu.Lock()
			defer e.mu.Unlock()
			model.Record(e.ending, &model.Reply{Usage: &vakrav1.Usage{ModelCalls: 1}})
			return refuse(badToolCall, "%s", fault.Message)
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
		// are the same and can be replayed.
		for n := len(used); used[call.GetId()]; n++ {
			call.Id = model.CallID(n)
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
	e.ending.Transcript = append(e.ending.Transcript, proto.CloneOf(said))
}
