package remote

import (
	"errors"
	"net/http"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/serve"
)

func serveEmbeddings(v visit, w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	req, err := serve.ReadEmbedding(body)
	if err != nil {
		return refuse(badRequest, "%v", err)
	}
	// The run's model is one for chat, so it never stands in here.
	vectors, err := v.embed(v.qualify(req.Model, openAI), req.Texts)
	if err != nil {
		return err
	}
	reply, err := req.Reply(vectors)
	if err != nil {
		return refuse(badRequest, "%v", err)
	}
	writeJSON(w, http.StatusOK, reply)
	return nil
}

// embed stops the clock, as the built-in loop's embeddings do: their time cannot be told from their waits.
func (v visit) embed(name string, texts []string) ([][]float32, error) {
	if err := v.beginModelCall(name); err != nil {
		return nil, err
	}
	defer v.calls.Done()
	defer v.clock.resume(v.clock.pause())
	vectors, usage, err := v.backend.Embed(v.calling, v.claim, name, texts)
	if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.Unavailable && badNameWords.MatchString(fault.Message) {
		return nil, refuse(unknownModel, "%s", fault.Message)
	} else if err != nil {
		return nil, v.modelFailed(name, err)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	model.Record(v.ending, &model.Reply{Usage: usage})
	return vectors, nil
}
