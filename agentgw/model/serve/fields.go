package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// fields is a JSON object that is being taken apart.
type fields map[string]json.RawMessage

// take moves each named field into its variable, or drops it if that is nil.
func (f fields) take(into Object) error {
	for _, key := range slices.Sorted(maps.Keys(into)) {
		if raw, ok := f[key]; ok && into[key] != nil && json.Unmarshal(raw, into[key]) != nil {
			return fmt.Errorf("%q has the wrong type: %.60s", key, raw)
		}
		delete(f, key)
	}
	return nil
}

func (f fields) text(key string) string { return wire.Text(f[key]) }

// rest returns the fields that are left and not null, as JSON, or "" if none are.
func (f fields) rest() string { return wire.Opaque(f) }

// others sorts the fields of a format that no other format has. One that is not listed
// is the provider's own, as far as we know, and is sent to it as it is.
type others struct {
	// own go only to a provider of the same format, and dropped to none.
	own, dropped []string
	// refused has what to do instead of each.
	refused map[string]string
}

// sort takes all that is left of a request.
func (o others) sort(top fields, call *Call) error {
	own := fields{}
	for _, name := range slices.Sorted(maps.Keys(top)) {
		switch fix, refused := o.refused[name]; {
		case refused && !slices.Contains([]string{"", "false", "0", "[]"}, top.text(name)):
			return fmt.Errorf("%q is not brokered; %s", name, fix)
		case slices.Contains(o.own, name):
			own[name] = top[name]
		case !refused && !slices.Contains(o.dropped, name):
			continue
		}
		delete(top, name)
	}
	call.Options.OwnFields, call.Sampling.ExtraBody = own.rest(), top.rest()
	return nil
}

var roles = map[string]vakrav1.Role{
	"system": vakrav1.Role_ROLE_SYSTEM, "developer": vakrav1.Role_ROLE_SYSTEM,
	"user": vakrav1.Role_ROLE_USER, "assistant": vakrav1.Role_ROLE_ASSISTANT, "tool": vakrav1.Role_ROLE_TOOL,
}

// parts is content, which every format lets be a string or a list.
type parts []fields

func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]fields)(p))
	}
	*p = parts{{"type": json.RawMessage(`"text"`), "text": slices.Clone(data)}}
	return nil
}

// text joins parts that are all text.
func (p parts) text() (string, error) {
	texts := make([]string, len(p))
	for i, part := range p {
		switch kind := part.text("type"); kind {
		case "text", "input_text", "output_text":
			texts[i] = part.text("text")
		case "refusal":
			texts[i] = part.text("refusal")
		case "tool_reference": // what a search for tools gives, in Anthropic's format
			texts[i] = "You can now call the tool " + part.text("tool_name") + "."
		default:
			return "", notText(i, kind)
		}
	}
	return strings.Join(texts, "\n"), nil
}

func notText(i int, kind string) error {
	return fmt.Errorf("content[%d] has type %.60q, and only text is brokered", i, kind)
}

// stops is one sequence, or a list of them.
type stops []string

func (s *stops) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	err := json.Unmarshal(data, (*[]string)(s))
	*s = slices.DeleteFunc(*s, func(stop string) bool { return stop == "" })
	return err
}

// maxStops bounds the searches of a reply. Providers take fewer.
const maxStops = 64

// setStops may be given no sequences.
func (c *Call) setStops(list stops) error {
	if c.Options.Stop = list; len(list) > maxStops {
		return fmt.Errorf("there are %d stop sequences; give at most %d", len(list), maxStops)
	}
	return nil
}

// setFormat takes the form of the reply's text, with a schema's fields beside its type.
func (c *Call) setFormat(format fields) error {
	switch kind := format.text("type"); {
	case format == nil, kind == "text":
		return nil
	case kind == "":
		return errors.New(`the response format needs a "type"`)
	case kind == "json_schema" && wire.Fields(format["schema"]) == nil:
		return errors.New(`a response format of the type json_schema needs "schema", a JSON object`)
	case kind == "json_schema" && format.text("name") == "":
		format["name"] = wire.Quote("reply") // OpenAI requires one
	}
	c.Options.TextFormat = format.rest()
	return nil
}

// add appends a message.
func (c *Call) add(role vakrav1.Role, text string) *vakrav1.Message {
	m := &vakrav1.Message{Role: role, Content: text}
	c.Messages = append(c.Messages, m)
	return m
}

// reply returns the model's message that ends the conversation, adding one if need be.
// Formats other than Chat Completions give a reply in several pieces.
func (c *Call) reply() *vakrav1.Message {
	if n := len(c.Messages); n > 0 && c.Messages[n-1].GetRole() == vakrav1.Role_ROLE_ASSISTANT {
		return c.Messages[n-1]
	}
	return c.add(vakrav1.Role_ROLE_ASSISTANT, "")
}

// say adds a piece of text to the conversation.
func (c *Call) say(role vakrav1.Role, text string) {
	if role != vakrav1.Role_ROLE_ASSISTANT {
		c.add(role, text)
		return
	}
	m := c.reply()
	c.said[m] = append(c.said[m], text)
}

// sign notes the signature of reasoning that came back. If the conversation ends in a reply
// that has only spoken, the reasoning opens the next.
func (c *Call) sign(signature string) {
	m := c.reply()
	if len(c.said[m]) > 0 && len(m.GetToolCalls()) == 0 && c.signed[m] != signature {
		m = c.add(vakrav1.Role_ROLE_ASSISTANT, "")
	}
	c.signed[m] = signature
}

// finish follows the reading of a request's messages, tools and settings.
func (c *Call) finish(choice json.RawMessage) error {
	for m, texts := range c.said {
		m.Content = strings.Join(texts, "\n")
	}
	if hosted := slices.Concat(c.tools.hosted, c.brought.hosted); len(hosted) > 0 {
		c.Warning = "tools that a provider would run itself are not offered: " + strings.Join(slices.Compact(slices.Sorted(slices.Values(hosted))), ", ")
	}
	if err := c.choose(choice); err != nil {
		return fmt.Errorf("tool_choice: %w", err)
	}
	return nil
}

// putBack returns to a request what is left of one of its objects.
func (f fields) putBack(name string, inner fields) {
	if rest := inner.rest(); rest != "" {
		f[name] = json.RawMessage(rest)
	}
}
