package telemetry

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestTraceSettings(t *testing.T) {
	const on = "EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:4318 "
	for name, tc := range map[string]struct{ env, want string }{
		"off unless asked for":                {"SERVICE_NAME=mine EXPORTER_OTLP_PROTOCOL=grpc", "{ false} <nil>"},
		"an endpoint asks":                    {on, "{http/protobuf false} <nil>"},
		"so does the exporter":                {"TRACES_EXPORTER=otlp", "{http/protobuf false} <nil>"},
		"the setting for traces wins":         {on + "EXPORTER_OTLP_PROTOCOL=http/json EXPORTER_OTLP_TRACES_PROTOCOL=grpc", "{grpc false} <nil>"},
		"no exporter":                         {on + "TRACES_EXPORTER=none", "{ false} <nil>"},
		"a disabled SDK reads nothing":        {on + "SDK_DISABLED=TRUE TRACES_EXPORTER=zipkin", "{ false} <nil>"},
		"content in spans":                    {on + "INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY", "{http/protobuf true} <nil>"},
		"content for events stays off a span": {on + "INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=EVENT_ONLY", "{http/protobuf false} <nil>"},
		"another exporter":                    {"TRACES_EXPORTER=zipkin", "OTEL_TRACES_EXPORTER must be otlp or none"},
		"another protocol":                    {on + "EXPORTER_OTLP_PROTOCOL=http/json", "OTEL_EXPORTER_OTLP_PROTOCOL must be grpc or http/protobuf"},
		"an endpoint without a scheme":        {"EXPORTER_OTLP_TRACES_ENDPOINT=localhost:4317", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be a URL"},
	} {
		t.Run(name, func(t *testing.T) {
			env := map[string]string{}
			for setting := range strings.FieldsSeq(tc.env) {
				key, value, _ := strings.Cut(setting, "=")
				env["OTEL_"+key] = value
			}
			settings, err := readTraceSettings(func(key string) string { return env[key] })
			if got := fmt.Sprintf("%v %v", settings, err); !strings.Contains(got, tc.want) {
				t.Errorf("got %s; want %s", got, tc.want)
			}
		})
	}
}

func TestTracingThatIsOffAllocatesNothing(t *testing.T) {
	ctx, claim, call := t.Context(), &vakrav1.Claim{}, &vakrav1.CompleteRequest{}
	if allocations := testing.AllocsPerRun(10, func() {
		ctx, end := TraceAttempt(ctx, claim)
		TraceChat(incoming(outgoing(ctx)), call)(nil, "", nil)
		TraceTool(ctx)(nil, nil)
		end("", nil, "", nil)
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestAFaultsTextHasNoSecret(t *testing.T) {
	const key = "hush-4be1c0de7a9f3d52"
	secret.Remember("a test", key)
	spans := tracetest.NewSpanRecorder()
	tracer.Store(&tracing{sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("test"), true})
	defer tracer.Store(nil)
	_, end := TraceAttempt(t.Context(), &vakrav1.Claim{})
	end("", nil, "fault", errors.New("refused "+key))
	if got := spans.Ended()[0].Status().Description; !strings.HasPrefix(got, "refused ") || strings.Contains(got, key) {
		t.Errorf("the span says %q", got)
	}
}

func TestNamesAreBounded(t *testing.T) {
	var names Names
	if got := names.Label(strings.Repeat("x", maxNameBytes+1)); got != OtherName {
		t.Errorf("a long name is %q", got)
	}
	labels := map[string]bool{}
	for i := range 2 * maxNames {
		labels[names.Label(fmt.Sprint(i))] = true
	}
	if len(labels) != maxNames+1 || !labels[OtherName] || names.Label("0") != "0" {
		t.Errorf("%d labels, and the first name is now %q", len(labels), names.Label("0"))
	}
}

func FuzzContentIsBoundedJSON(f *testing.F) {
	f.Add(`{"id": 7}`, 1)
	f.Add("\"\xff\"", 1)
	f.Add("é", maxTextBytes)
	f.Fuzz(func(t *testing.T, text string, times int) {
		text = "\t" + strings.Repeat(text[:min(len(text), 100)], min(max(times, 0), maxTextBytes))
		got := inputMessages([]*vakrav1.Message{
			{Role: vakrav1.Role_ROLE_ASSISTANT, ToolCalls: []*vakrav1.ToolCall{{Arguments: text}}}, {Role: vakrav1.Role_ROLE_TOOL, Content: text},
		})
		if !json.Valid([]byte(got)) || !utf8.ValidString(got) || !utf8.ValidString(clip(text)) || len(clip(text)) > 2*maxTextBytes+30 {
			t.Errorf("messages = %q", got)
		}
	})
}
