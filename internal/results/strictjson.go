package results

import (
	"bytes"
	"encoding/json"
	"io"
	"math"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

// objectOrText is the object that text holds, with its key order and its 2
// against 2.0. Any other text becomes a JSON string.
func objectOrText(text string) json.RawMessage {
	if object := pyjson.ParseObject(text); object != nil {
		return finite(object)
	}
	return finite(text)
}

// writtenArguments is objectOrText, but leaves as text what no executor would decode.
func writtenArguments(text string) json.RawMessage {
	if len(text) > tools.MaxCallBytes {
		return json.RawMessage(pyjson.Dumps(text))
	}
	return objectOrText(text)
}

var goldAnswers = memo.New[string, json.RawMessage](32 << 20)

// goldAnswer is objectOrText for a value of any type, which every agent's episode repeats.
func goldAnswer(text string) json.RawMessage {
	return goldAnswers.Value(text, func() (json.RawMessage, int) {
		value, err := pyjson.Parse(text)
		if err != nil {
			value = text
		}
		return finite(value), 2 * len(text)
	})
}

// finite turns NaN and the infinities into strings. Python writes them bare, and
// most other parsers then refuse the whole line. It is compact, as it will be in that line.
func finite(value any) json.RawMessage {
	var compact bytes.Buffer
	text := []byte(pyjson.Dumps(pyjson.MapLeaves(value, func(leaf any) any {
		if f, _ := leaf.(float64); math.IsNaN(f) || math.IsInf(f, 0) {
			return pyjson.Dumps(f)
		}
		return leaf
	})))
	_ = json.Compact(&compact, text) // pyjson nests less deeply than json allows
	return compact.Bytes()
}

// AppendLine appends what WriteLine would write of an episode that [NewEpisode] made. It takes
// half the time, mostly because it need not check again what finite has written.
func (e *Episode) AppendLine(to []byte) ([]byte, error) {
	line, err := fastjson.Append(to, e, fastjson.TrustRawMessage)
	return append(lineSafe(line), '\n'), err
}

// WriteLine writes value as a line of JSON that any reader of lines keeps whole.
func WriteLine(w io.Writer, value any) error { return writeJSON(w, value, "") }

// WriteJSON writes the content of summary.json.
func (s *Summary) WriteJSON(w io.Writer) error { return writeJSON(w, s, "  ") }

func writeJSON(w io.Writer, value any, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	if err == nil {
		_, err = w.Write(lineSafe(text.Bytes()))
	}
	return err
}

// lineSafe escapes U+0085, the one character left bare at which Python's splitlines ends a line.
func lineSafe(text []byte) []byte {
	if !bytes.ContainsRune(text, '\u0085') {
		return text
	}
	return bytes.ReplaceAll(text, []byte("\u0085"), []byte(`\u0085`))
}
