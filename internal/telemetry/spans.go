package telemetry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// An episode's trace follows OpenTelemetry's GenAI conventions:
//
//	invoke_agent AGENT    the gateway that plays it; one for each attempt
//	  chat MODEL          the gateway that owns the model
//	  execute_tool TOOL   the executor
//	  evaluate JUDGE      the gateway that judges it
//	    chat MODEL
//
// Each Trace function returns the function that ends its span. Only an attempt
// starts a trace, so work that belongs to no episode has no span.

// Phoenix tells spans apart by this, and lists them by their input and output.
const (
	kindKey   = attribute.Key("openinference.span.kind")
	inputKey  = attribute.Key("input.value")
	outputKey = attribute.Key("output.value")
)

// TraceAttempt begins an attempt at an episode. Its end takes the question, and
// the agent's ending or the fault with its class.
func TraceAttempt(ctx context.Context, claim *vakrav1.Claim) (context.Context, func(query string, ending *vakrav1.Ending, class string, fault error)) {
	t := tracer.Load()
	if t == nil {
		return ctx, func(string, *vakrav1.Ending, string, error) {}
	}
	key := claim.GetKey()
	attributes := []attribute.KeyValue{
		kindKey.String("AGENT"), semconv.GenAIOperationNameInvokeAgent, semconv.GenAIAgentName(key.GetAgent()), semconv.GenAIProviderNameKey.String("vakra"),
		attribute.String("vakra.run", key.GetRun()), attribute.Int("vakra.capability", int(key.GetCapability())),
		attribute.String("vakra.domain", key.GetDomain()), attribute.String("vakra.task", key.GetTask()), attribute.Int("vakra.epoch", int(key.GetEpoch())),
	}
	if name := runspec.Loop(claim.GetAgent()).GetModel(); name != "" {
		provider, model := splitModel(name)
		attributes = append(attributes, semconv.GenAIProviderNameKey.String(provider), semconv.GenAIRequestModel(model))
	}
	ctx, span := t.Start(context.WithValue(ctx, traceIDKey{}, traceID(claim)), "invoke_agent "+key.GetAgent(),
		trace.WithNewRoot(), trace.WithAttributes(attributes...))
	return ctx, func(query string, ending *vakrav1.Ending, class string, fault error) {
		defer span.End()
		if t.content && span.IsRecording() {
			span.SetAttributes(inputKey.String(clip(query)), outputKey.String(clip(ending.GetAnswer())))
		}
		if fault != nil {
			t.fail(span, class, fault.Error())
			return
		}
		status := Word(ending.GetStatus(), "STATUS_")
		if span.SetAttributes(attribute.String("vakra.status", status)); ending.GetStatus() != vakrav1.Status_STATUS_ANSWERED {
			t.fail(span, status, ending.GetError())
		}
	}
}

// traceID is the same for all attempts at an episode, on any gateway, so they
// share a trace and are sampled alike.
func traceID(claim *vakrav1.Claim) trace.TraceID {
	key := claim.GetKey()
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d %q %q %d", claim.GetAccount().GetRunId(),
		key.GetRun(), key.GetAgent(), key.GetCapability(), key.GetDomain(), key.GetTask(), key.GetEpoch()))
	return trace.TraceID(sum[:16])
}

// TraceChat begins a model call, with its waits and retries. Its end takes the
// response, or the fault with its class.
func TraceChat(ctx context.Context, req *vakrav1.CompleteRequest) func(response *vakrav1.CompleteResponse, class string, fault error) {
	t := under(ctx)
	if t == nil {
		return func(*vakrav1.CompleteResponse, string, error) {}
	}
	provider, model := splitModel(req.GetModel())
	_, span := t.Start(ctx, "chat "+model, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(append(sampling(req.GetSampling()),
		kindKey.String("LLM"), semconv.GenAIOperationNameChat, semconv.GenAIProviderNameKey.String(provider), semconv.GenAIRequestModel(model))...))
	return func(response *vakrav1.CompleteResponse, class string, fault error) {
		defer span.End()
		if t.content {
			span.SetAttributes(semconv.GenAIInputMessagesKey.String(inputMessages(req.GetMessages())))
		}
		if fault != nil {
			t.fail(span, class, fault.Error())
			return
		}
		if t.content {
			span.SetAttributes(semconv.GenAIOutputMessagesKey.String(outputMessages(response.GetReply())))
		}
		// A replay has no usage, so that a trace adds up to what was paid for.
		if span.SetAttributes(attribute.Bool("vakra.replayed", response.GetReplayed())); !response.GetReplayed() {
			span.SetAttributes(usage(response.GetReply().GetUsage())...)
		}
	}
}

// TraceTool begins a tool call. Its end takes the call, or why it could not be run.
func TraceTool(ctx context.Context) func(*vakrav1.Call, error) {
	t := under(ctx)
	if t == nil {
		return func(*vakrav1.Call, error) {}
	}
	_, span := t.Start(ctx, "execute_tool", trace.WithAttributes(kindKey.String("TOOL"), semconv.GenAIOperationNameExecuteTool))
	return func(call *vakrav1.Call, fault error) {
		defer span.End()
		name := call.GetName()
		if !t.content && call.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL {
			name = "" // it is whatever the agent wrote
		}
		name = cut(cmp.Or(name, "unknown"), maxNameBytes)
		span.SetName("execute_tool " + name)
		span.SetAttributes(semconv.GenAIToolName(name), semconv.GenAIToolType("function"))
		if t.content {
			arguments := clip(call.GetArguments())
			span.SetAttributes(semconv.GenAIToolCallArgumentsKey.String(arguments), inputKey.String(arguments), semconv.GenAIToolCallResultKey.String(clip(call.GetResponse())))
		}
		if fault != nil {
			t.fail(span, "fault", fault.Error())
		} else if call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
			t.fail(span, Word(call.GetOutcome(), "CALL_OUTCOME_"), call.GetResponse())
		}
	}
}

// TraceJudging begins the judging of a result, under the attempt that gave it.
// The conventions put a score in a log record, which a store of traces does not
// take; so it is an event of the span here, by the same name.
func TraceJudging(ctx context.Context, req *vakrav1.JudgeRequest) (context.Context, func(*vakrav1.Verdict, error)) {
	parent := underParent(ctx, req.GetResult().GetTraceParent())
	t := under(parent)
	if t == nil {
		return ctx, func(*vakrav1.Verdict, error) {}
	}
	ctx, span := t.Start(parent, "evaluate "+req.GetJudge().GetName(), trace.WithAttributes(kindKey.String("EVALUATOR")))
	return ctx, func(verdict *vakrav1.Verdict, fault error) {
		defer span.End()
		if fault != nil {
			t.fail(span, "fault", fault.Error())
			return
		}
		span.SetAttributes(evaluation("score", verdict.GetScore())...)
		span.AddEvent("gen_ai.evaluation.result", trace.WithAttributes(evaluation("score", verdict.GetScore())...))
		span.AddEvent("gen_ai.evaluation.result", trace.WithAttributes(evaluation("strict", verdict.GetStrict())...))
	}
}

// under returns the tracer if ctx is in a trace that is exported.
func under(ctx context.Context) *tracing {
	if t := tracer.Load(); t != nil && trace.SpanContextFromContext(ctx).IsSampled() {
		return t
	}
	return nil
}

// fail marks a span. An error's text counts as content, since it can quote any.
func (t *tracing) fail(span trace.Span, class, text string) {
	span.SetAttributes(semconv.ErrorTypeKey.String(class))
	if !t.content || text == "" {
		text = class
	}
	span.SetStatus(codes.Error, clip(secret.Hide(text)))
}

// Word is an enum's name without its prefix, in lower case.
func Word(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(value.String(), prefix))
}
