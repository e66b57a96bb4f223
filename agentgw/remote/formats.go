package remote

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model/serve"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// handler serves a request within an episode.
type handler func(visit, http.ResponseWriter, *http.Request) error

// The providers that a bare name is given, by route.
const (
	openAI    = "openai"
	anthropic = "anthropic"
)

func (v visit) readCall(r *http.Request, read serve.Reader) (*serve.Call, *serve.Memory, error) {
	body, err := readBody(r)
	if err != nil {
		return nil, nil, err
	}
	memory := v.memory.Load()
	if memory == nil {
		return nil, nil, v.closed()
	}
	call, err := read(body, memory)
	if err != nil {
		return nil, nil, refuse(badRequest, "%v", err)
	}
	return call, memory, nil
}

// serveModel is a model call in one format. The broker has whole replies only, so a stream's
// content comes when the model has finished.
func (s *Server) serveModel(read serve.Reader, provider string) handler {
	return func(v visit, w http.ResponseWriter, r *http.Request) error {
		call, memory, err := v.readCall(r, read)
		if err != nil {
			return err
		}
		name, replaced := v.resolve(call.Model, provider)
		memory.Restore(call, name)
		var reply *vakrav1.Message
		opened := keepAlive(w, call, patience(r, call.Stream, s.beat), func() {
			reply, err = v.callModel(modelCall{name: name, Request: &call.Request, replaced: replaced, warning: call.Warning})
		})
		switch {
		case err != nil && !opened:
			return err
		case err != nil && call.Stream:
			serve.Write(w, call.Failed(failure(err)))
			return nil
		case err != nil:
			// It is too late for a status. The client would have timed out by now, and tries again as it would then.
			panic(http.ErrAbortHandler)
		}
		memory.Keep(call, name, reply)
		if !call.Stream {
			writeEncoded(w, append(serve.Append(nil, call.Whole(reply)), '\n')) // if it has begun, its headers stay
			return nil
		}
		if !opened {
			open(w, call, reply)
		}
		serve.Write(w, call.Rest(reply))
		return nil
	}
}

// patience is how long a response may stay silent, or zero for as long as it likes. Until it
// begins, an error has its status. So one that is no stream begins early only if its client
// says when it will give up, as OpenAI's and Anthropic's SDKs do.
func patience(r *http.Request, stream bool, beat time.Duration) time.Duration {
	seconds, _ := strconv.ParseFloat(cmp.Or(r.Header.Get("X-Stainless-Read-Timeout"), r.Header.Get("X-Stainless-Timeout")), 64)
	var wait time.Duration
	if seconds > 0 {
		const share, most = 0.75, 24 * 3600
		wait = max(time.Duration(share*min(seconds, most)*float64(time.Second)), leastBeat)
	}
	if stream {
		return min(cmp.Or(wait, beat), beat)
	}
	return wait
}

// keepAlive runs work, and shows signs of life meanwhile. It reports whether it began the response.
func keepAlive(w http.ResponseWriter, call *serve.Call, every time.Duration, work func()) (opened bool) {
	done, quiet := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(quiet)
		for ticks := time.Tick(every); ; opened = true {
			select {
			case <-done:
				return
			case <-ticks:
			}
			if !opened {
				open(w, call, nil)
			}
			if call.Stream {
				serve.Write(w, call.Waiting())
			} else {
				_, _ = w.Write([]byte("\n")) // JSON may start with white space
			}
			_ = http.NewResponseController(w).Flush() // the call goes on even if the agent has left
		}
	}()
	defer func() {
		close(done)
		<-quiet
	}()
	work()
	return // opened is final only once the goroutine has ended
}

func open(w http.ResponseWriter, call *serve.Call, reply *vakrav1.Message) {
	if !call.Stream {
		w.Header().Set("Content-Type", "application/json")
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold the signs of life back
	serve.Write(w, call.Opening(reply))
}

// serveCount estimates a request's tokens from its size. It calls no model.
func serveCount(read serve.Reader) handler {
	return func(v visit, w http.ResponseWriter, r *http.Request) error {
		call, _, err := v.readCall(r, read)
		if err := cmp.Or(v.closed(), err); err != nil {
			return err
		}
		count := object{"input_tokens": serve.Tokens(call.Bytes())}
		if call.Options.GetFormat() == vakrav1.ApiFormat_API_FORMAT_RESPONSES {
			count["object"] = "response.input_tokens"
		}
		writeJSON(w, http.StatusOK, count)
		return nil
	}
}
