package broker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// greetingLimit keeps one slow model from holding up a run's start.
	greetingLimit = 20 * time.Second
	// briefTokens is the least that the Responses API takes as a limit.
	briefTokens = 16
)

// brief is the request with a reply that costs next to nothing, unless its settings
// say how long that may be.
func brief(req *model.Request) *model.Request {
	short := withSampling(req, func(s *vakrav1.Sampling) {
		if !limitsReply(s) && s.GetReasoningBudget() == 0 {
			s.MaxTokens = new(int64(briefTokens))
		}
	})
	short.Run, short.Unsure = "", 0
	return short
}

// smallest is the least work that a server can be asked for with the request's settings.
func smallest(req *model.Request) *model.Request {
	small := brief(req)
	small.Episode = nil
	small.Messages, small.Tools = []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: "Reply with the word OK."}}, nil
	return small
}

// asProbe makes a call one that tests the server: it passes the line, and its time tells of a queue.
func asProbe(c call) call {
	c.probe, c.size.Probe = nil, true
	return c
}

// once sends a request to one replica after another, until one does not fail it. It
// waits for no outage.
func (e *Endpoint) once(ctx context.Context, request call, limit time.Duration) (*turn, error) {
	waiting, cancel := context.WithTimeout(ctx, greetingLimit)
	defer cancel()
	for asked := 1; ; asked++ {
		t, err := e.enter(waiting, request, nil)
		if err == nil {
			err = e.send(ctx, t, request, limit)
		}
		switch {
		case err != nil:
			return nil, err
		case t.fault == nil:
			return t, nil
		case !t.spare || asked >= len(t.settings.Replicas):
			fault := *t.fault
			fault.Message = e.explain(t.settings, fault.Kind, fault.Message).Message
			return t, &fault
		}
	}
}

// freshStart lifts a pause, and forgets what servers that are idle had shown.
func (e *Endpoint) freshStart() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.givenUp, e.throttledSince = nil, time.Time{}
	for _, r := range e.replicas {
		if r.busy == 0 {
			r.queue.forget()
			r.whole = wholePrompt{}
		}
	}
}

// greeted reads the outcome of a run's first request. An error means that the run cannot
// work as set up. Otherwise notReady is empty, or says why there was no answer just now.
func (e *Endpoint) greeted(ctx context.Context, t *turn, err error) (notReady string, _ error) {
	fault, ofModel := errors.AsType[*model.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return "", ctx.Err()
	case !ofModel:
		return e.name + " was not probed, since its limits let no call through just now", nil
	case fault.Kind == model.Unavailable:
		return fault.Message, nil
	case t == nil:
		return "", err
	case fault.Kind == model.Passing, fault.Kind == model.OutOfTime:
		patience := patienceWith(e.patience(t.settings), fault.Loading)
		return fmt.Sprintf("%s is not ready (%s); it is waited for up to %s", e.name, t.fault.Message, patience), nil
	case fault.Kind == model.Misconfigured, fault.Kind == model.Rejected && settingFix(fault.Message) == "":
		return "", e.explain(t.settings, model.Misconfigured, t.fault.Message)
	}
	return "", refusal(err)
}
