package runspec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Setting is one field of a run, an agent or a sampling. Flags, sweep files, the
// manifest and [Resume] all reach fields through it, so a new one needs no line there.
type Setting struct {
	in    protoreflect.Message
	field protoreflect.FieldDescriptor
}

// Settings lists a message's single values in the proto's order. Those of an agent's
// kind and of its sampling count as the agent's own.
func Settings(of proto.Message) (all []Setting) {
	m := of.ProtoReflect()
	for i := range m.Descriptor().Fields().Len() {
		switch field := m.Descriptor().Fields().Get(i); {
		case field.IsList() || field.IsMap():
		case field.Message() == nil || field.Message().Name() == "Duration":
			all = append(all, Setting{m, field})
		case m.Has(field) && (field.ContainingOneof() != nil || field.Name() == "sampling"):
			all = append(all, Settings(m.Get(field).Message().Interface())...)
		}
	}
	return all
}

// Find returns the message's setting of that name, if it has one.
func Find(of proto.Message, name string) (Setting, bool) {
	all := Settings(of)
	if i := slices.IndexFunc(all, func(s Setting) bool { return s.Name() == name }); i >= 0 {
		return all[i], true
	}
	return Setting{}, false
}

// Name is the field's, such as top_k_tools.
func (s Setting) Name() string { return string(s.field.Name()) }

// IsSet is false for an absent setting, and for a zero where none can be absent.
func (s Setting) IsSet() bool { return s.in.Has(s.field) }

// Optional reports whether the setting can be absent as well as zero.
func (s Setting) Optional() bool { return s.field.HasOptionalKeyword() }

// Clear makes the setting absent, or zero.
func (s Setting) Clear() { s.in.Clear(s.field) }

// Value is a number, text, a boolean or a [time.Duration]. A design is its name.
func (s Setting) Value() any {
	switch value := s.in.Get(s.field); {
	case s.field.Message() != nil:
		return value.Message().Interface().(*durationpb.Duration).AsDuration()
	case s.field.Enum() != nil:
		return designName(vakrav1.Design(value.Enum()))
	default:
		return value.Interface()
	}
}

func (s Setting) String() string {
	if s.Optional() && !s.IsSet() {
		return "unset"
	}
	return fmt.Sprint(s.Value())
}

// Set takes a value of the type that [Setting.Value] gives. A design that is not known is
// stored as -1.
func (s Setting) Set(value any) {
	switch {
	case s.field.Message() != nil:
		value = durationpb.New(value.(time.Duration)).ProtoReflect()
	case s.field.Enum() != nil:
		value = protoreflect.EnumNumber(slices.Index(Designs(), value.(string)))
	}
	s.in.Set(s.field, protoreflect.ValueOf(value))
}

// Decode has read fill a pointer to the setting's type, and sets the result.
func (s Setting) Decode(read func(into any) error) error {
	into := reflect.New(reflect.TypeOf(s.Value()))
	err := read(into.Interface())
	if err == nil {
		s.Set(into.Elem().Interface())
	}
	return err
}

// Designs names the designs, each at the index of its number.
func Designs() (names []string) {
	for i := range len(vakrav1.Design_name) {
		names = append(names, designName(vakrav1.Design(i)))
	}
	return names
}

func designName(design vakrav1.Design) string {
	if design == vakrav1.Design_DESIGN_UNSPECIFIED {
		return "react"
	}
	return strings.ToLower(strings.TrimPrefix(design.String(), "DESIGN_"))
}

var kinds = (*vakrav1.AgentSpec)(nil).ProtoReflect().Descriptor().Oneofs().ByName("kind")

// Kind is react, gold, lexical, predictions or remote, and empty for one not known.
func Kind(agent *vakrav1.AgentSpec) string {
	if field := agent.ProtoReflect().WhichOneof(kinds); field != nil {
		return string(field.Name())
	}
	return ""
}

// Blank returns an agent of a [Kind] with no setting set.
func Blank(kind string) *vakrav1.AgentSpec {
	agent := &vakrav1.AgentSpec{}
	if field := kinds.Fields().ByName(protoreflect.Name(kind)); field != nil {
		agent.ProtoReflect().Mutable(field)
	}
	if react := agent.GetReact(); react != nil {
		react.Sampling = &vakrav1.Sampling{}
	}
	return agent
}
