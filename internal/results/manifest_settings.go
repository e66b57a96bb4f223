package results

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// AgentSettings is an agent's spec as JSON: one flat object, with each setting that is set
// under its field's name. It has neither a submission's files nor a twin's clean agent. A
// kind that is not known is read as none.
type AgentSettings struct{ *vakrav1.AgentSpec }

// Sampling is the same for what was sent with each call of a judge.
type Sampling struct{ *vakrav1.Sampling }

// leading are the keys that come first. The others follow in the proto's order.
var leading = []string{
	"name", "kind", "model", "revision", "design", "queue", "temperature", temperatureRefused, "seed",
	"top_p", "max_tokens", "reasoning_effort", "reasoning_budget", "extra_body", "max_steps",
}

// temperatureRefused says that the default was left unsent, since the model refused it.
const temperatureRefused = "temperature_refused"

// toolFaults is [vakrav1.ToolFaults] with its zeros written out.
type toolFaults struct {
	Timeout float64 `json:"timeout"`
	Error   float64 `json:"error"`
	Cut     float64 `json:"cut"`
	Seed    int64   `json:"seed"`
}

type member struct {
	key   string
	value any
}

// MarshalJSON implements [json.Marshaler].
func (a AgentSettings) MarshalJSON() ([]byte, error) {
	members := append(membersOf(a.AgentSpec), member{"kind", runspec.Kind(a.AgentSpec)})
	if f := a.GetToolFaults(); f != nil {
		members = append(members, member{"tool_faults", toolFaults{f.GetTimeout(), f.GetError(), f.GetCut(), f.GetSeed()}})
	}
	return marshalMembers(members)
}

// MarshalJSON implements [json.Marshaler].
func (s Sampling) MarshalJSON() ([]byte, error) { return marshalMembers(membersOf(s.Sampling)) }

// UnmarshalJSON implements [json.Unmarshaler].
func (a *AgentSettings) UnmarshalJSON(data []byte) error {
	var head struct {
		Kind       string              `json:"kind"`
		ToolFaults *vakrav1.ToolFaults `json:"tool_faults"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	a.AgentSpec = runspec.Blank(head.Kind)
	a.ToolFaults = head.ToolFaults
	return readMembers(data, a.AgentSpec)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Sampling) UnmarshalJSON(data []byte) error {
	s.Sampling = &vakrav1.Sampling{}
	return readMembers(data, s.Sampling)
}

func keyOf(s runspec.Setting) string {
	if _, isTime := s.Value().(time.Duration); isTime {
		return s.Name() + "_s"
	} else if s.Name() == "default_temperature" {
		return temperatureRefused
	}
	return s.Name()
}

func membersOf(message proto.Message) (members []member) {
	temperature, _ := runspec.Find(message, "temperature")
	for _, s := range runspec.Settings(message) {
		key, value := keyOf(s), s.Value()
		if !s.IsSet() && key != "design" || key == "clean_agent" || key == temperatureRefused && temperature.IsSet() {
			continue
		}
		if duration, isTime := value.(time.Duration); isTime {
			value = duration.Seconds()
		} else if key == "extra_body" {
			value = objectOrText(s.String())
		}
		members = append(members, member{key, value})
	}
	return members
}

func marshalMembers(members []member) ([]byte, error) {
	rank := func(m member) uint { return uint(slices.Index(leading, m.key)) } // -1 comes last
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(rank(a), rank(b)) })
	object := bytes.NewBufferString("{")
	for i, m := range members {
		if i > 0 {
			object.WriteByte(',')
		}
		object.WriteString(`"` + m.key + `":`)
		if err := writeJSON(object, m.value, ""); err != nil {
			return nil, err
		}
	}
	return append(object.Bytes(), '}'), nil
}

func readMembers(data []byte, into proto.Message) error {
	var members map[string]json.RawMessage
	err := json.Unmarshal(data, &members)
	for _, s := range runspec.Settings(into) {
		if text, ok := members[keyOf(s)]; ok && err == nil && string(text) != "null" && string(text) != `""` {
			err = s.Decode(func(into any) error { return readMember(s.Name(), text, into) })
		}
	}
	return err
}

func readMember(name string, text []byte, into any) error {
	if duration, isTime := into.(*time.Duration); isTime {
		var seconds float64
		err := json.Unmarshal(text, &seconds)
		*duration = time.Duration(math.Round(seconds * float64(time.Second)))
		return err
	}
	if name == "extra_body" { // spelled as a sweep file's is, since a judge is named after the text
		body, err := pyjson.Parse(string(text))
		*into.(*string) = pyjson.Dumps(body)
		return err
	}
	return json.Unmarshal(text, into)
}
