package openai

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

var embeddingReplies = map[string]struct {
	body string
	ok   bool
}{
	"indexes give the order":  {`{"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]}`, true},
	"indexes may be left out": {`{"data": [{"embedding": [1]}, {"embedding": [2]}]}`, true},
	"or only the first":       {`{"data": [{"embedding": [1]}, {"index": 1, "embedding": [2]}]}`, true},
	"a bare list of rows":     {`[{"index": 0, "embedding": [[1]]}, {"index": 1, "embedding": [[2]]}]`, true},
	"base64":                  {`{"data": [{"embedding": "AACAPw=="}, {"embedding": "AAAAQA=="}]}`, true},
	"too few":                 {`{"data": [{"embedding": [1]}]}`, false},
	"a repeated index":        {`{"data": [{"index": 1, "embedding": [1]}, {"index": 1, "embedding": [2]}]}`, false},
	"an index out of range":   {`{"data": [{"index": 1, "embedding": [1]}, {"index": 2, "embedding": [2]}]}`, false},
	"two widths":              {`{"data": [{"embedding": [1]}, {"embedding": [2, 3]}]}`, false},
	"an empty vector":         {`{"data": [{"embedding": []}, {"embedding": []}]}`, false},
	"a row for each token":    {`{"data": [{"embedding": [[1], [1]]}, {"embedding": [[2], [2]]}]}`, false},
	"null for NaN":            {`{"data": [{"embedding": [1]}, {"embedding": [null]}]}`, false},
	"NaN in base64":           {`{"data": [{"embedding": [1]}, {"embedding": "AADAfw=="}]}`, false},
	"beyond 32 bits":          {`{"data": [{"embedding": [1]}, {"embedding": [1e99]}]}`, false},
	"cut off":                 {`{"data": [{"embedding": [1]}, {"emb`, false},
}

func TestDecodeVectors(t *testing.T) {
	for name, tc := range embeddingReplies {
		t.Run(name, func(t *testing.T) {
			got, err := decodeVectors([]byte(tc.body), 2)
			if (err == nil) != tc.ok || tc.ok && !reflect.DeepEqual(got, [][]float32{{1}, {2}}) {
				t.Errorf("decodeVectors = %v, %v; want ok %v", got, err, tc.ok)
			}
		})
	}
}

func FuzzDecodeVectors(f *testing.F) {
	for _, tc := range embeddingReplies {
		f.Add(tc.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		got, err := decodeVectors([]byte(body), 2)
		infinite := func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }
		if err == nil && (len(got[0]) == 0 || len(got[0]) != len(got[1]) || slices.ContainsFunc(slices.Concat(got...), infinite)) {
			t.Errorf("accepted %v", got)
		}
	})
}

func TestEmbedErrors(t *testing.T) {
	for name, tc := range map[string]struct {
		response fakemodel.Response
		want     model.Kind
	}{
		"OpenAI's long text":          {fakemodel.Fail(400, "", "This model's maximum context length is 8192 tokens"), model.ContextOverflow},
		"llama.cpp's, in a 500":       {fakemodel.Fail(500, "", "input (992 tokens) is too large to process. increase the physical batch size"), model.ContextOverflow},
		"too many texts":              {fakemodel.Fail(422, "", "batch size 64 > maximum allowed batch size 32"), model.Rejected},
		"a server without embeddings": {fakemodel.Fail(501, "", "not supported"), model.Misconfigured},
		"a bad key, quoted":           {fakemodel.Fail(401, "", "no such key "+testKey), model.Misconfigured},
		"a 200 without vectors":       {fakemodel.Response{Body: `{"data": []}`}, model.Passing},
	} {
		t.Run(name, func(t *testing.T) {
			server := fakemodel.Start(t, nil)
			server.OnEmbed(func(*fakemodel.EmbedRequest) fakemodel.Response { return tc.response })
			_, _, err := clientAt(t, server.URL).Embed(t.Context(), []string{"owl"})
			if fault, ok := errors.AsType[*model.Error](err); !ok || fault.Kind != tc.want || strings.Contains(fault.Message, testKey) {
				t.Errorf("Embed = %#v; want kind %d, without the key", err, tc.want)
			}
		})
	}
}
