package serve

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

// maxTexts is OpenAI's limit on one request.
const maxTexts = 2048

// Embedding is a request of OpenAI's Embeddings API, once read.
type Embedding struct {
	Model      string
	Texts      []string
	format     string
	dimensions int
}

// ReadEmbedding is like a [Reader].
func ReadEmbedding(body []byte) (*Embedding, error) {
	var (
		top   fields
		e     Embedding
		input json.RawMessage
	)
	if json.Unmarshal(body, &top) != nil || !utf8.Valid(body) {
		return nil, errNotObject
	}
	if err := top.take(Object{"model": &e.Model, "input": &input, "encoding_format": &e.format, "dimensions": &e.dimensions, "user": nil}); err != nil {
		return nil, err
	}
	if len(input) > 0 && input[0] == '"' {
		input = json.RawMessage("[" + string(input) + "]")
	}
	switch {
	case input != nil && json.Unmarshal(input, &e.Texts) != nil:
		return nil, errors.New(`"input" must be text or a list of texts, and not tokens; give LangChain's OpenAIEmbeddings check_embedding_ctx_length=False`)
	case len(e.Texts) == 0 || len(e.Texts) > maxTexts:
		return nil, fmt.Errorf(`"input" has %d texts; give from 1 to %d`, len(e.Texts), maxTexts)
	case e.format != "" && e.format != "float" && e.format != "base64":
		return nil, fmt.Errorf(`"encoding_format" is %.60q; give float or base64`, e.format)
	case e.dimensions < 0:
		return nil, errors.New(`"dimensions" must be above 0`)
	case top.rest() != "":
		// Vectors are kept by their text alone.
		return nil, fmt.Errorf("no further fields are brokered with embeddings; leave out %.100s", top.rest())
	}
	return &e, nil
}

// Reply takes a vector for each text, which it does not change.
func (e *Embedding) Reply(vectors [][]float32) (Object, error) {
	data, size := make([]Object, len(vectors)), 0
	for i, vector := range vectors {
		if e.dimensions > len(vector) {
			return nil, fmt.Errorf(`"dimensions" is %d, and the model's vectors have %d`, e.dimensions, len(vector))
		} else if e.dimensions > 0 && e.dimensions < len(vector) {
			vector = shortened(vector[:e.dimensions])
		}
		data[i], size = Object{"object": "embedding", "index": i, "embedding": vector}, size+len(e.Texts[i])
		if e.format == "base64" {
			packed, _ := binary.Append(nil, binary.LittleEndian, vector) // numbers always encode
			data[i]["embedding"] = base64.StdEncoding.EncodeToString(packed)
		}
	}
	return Object{"object": "list", "model": e.Model, "data": data, "usage": Object{"prompt_tokens": Tokens(size), "total_tokens": Tokens(size)}}, nil
}

// shortened gives the start of a vector a length of 1, which is what OpenAI does.
func shortened(start []float32) []float32 {
	var squares float64
	for _, x := range start {
		squares += float64(x) * float64(x)
	}
	unit := make([]float32, len(start))
	for i, x := range start {
		if x != 0 {
			unit[i] = float32(float64(x) / math.Sqrt(squares))
		}
	}
	return unit
}

// Tokens estimates a count from a size, where no server gives one.
func Tokens(bytes int) int { return (bytes + 3) / 4 }
