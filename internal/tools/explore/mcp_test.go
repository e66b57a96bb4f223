package explore

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// client is the SDK's client on a served domain.
type client struct {
	t       *testing.T
	session *sdk.ClientSession
	changed chan struct{}
}

func connect(t *testing.T, o Options, protocolVersion string) *client {
	t.Helper()
	ours, pipe := net.Pipe()
	theirs := &sdk.IOTransport{Reader: pipe, Writer: pipe}
	ctx, stopped := context.WithCancel(t.Context())
	served := make(chan struct{})
	go func() {
		defer close(served)
		defer stopped()
		defer ours.Close()
		if err := ServeMCP(t.Context(), o, ours, ours); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() { <-served })
	c := &client{t: t, changed: make(chan struct{}, 10)}
	options := &sdk.ClientOptions{ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { c.changed <- struct{}{} }}
	var err error
	if c.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(ctx, theirs, &sdk.ClientSessionOptions{ProtocolVersion: protocolVersion}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.session.Close() })
	return c
}

func (c *client) names() []string {
	c.t.Helper()
	var names []string
	for tool, err := range c.session.Tools(c.t.Context(), nil) {
		if err != nil {
			c.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func (c *client) call(name string, arguments any) string {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		c.t.Fatal(err)
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != strings.HasPrefix(text, "Error: ") {
		c.t.Errorf("isError is %t for %q", result.IsError, text)
	}
	return text
}

func TestServedToolsKeepTheirOrderAndAnswer(t *testing.T) {
	c := connect(t, harbour(t), "")
	if got := c.names(); !slices.Equal(got, []string{"weigh", "count"}) {
		t.Errorf("tools = %v", got)
	}
	if got := c.call("weigh", map[string]any{"name": "Skua"}); !strings.Contains(got, "90") {
		t.Errorf("weigh = %s", got)
	}
	if got := c.call("weigh", nil); !strings.Contains(got, "missing property 'name'") {
		t.Errorf("weigh without a name = %s", got)
	}
}

func TestServingNeedsTheDatabase(t *testing.T) {
	if err := ServeMCP(t.Context(), harbour(t, "database.sql"), http.NoBody, io.Discard); !errors.Is(err, suite.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestSwitchingUniverseAnnouncesTheNewTools(t *testing.T) {
	for name, protocolVersion := range map[string]string{"latest protocol": "", "with the handshake": "2025-06-18"} {
		t.Run(name, func(t *testing.T) {
			o := harbour(t)
			o.Capability = suite.TableTools
			c := connect(t, o, protocolVersion)
			if got := c.call("get_data", nil); !strings.Contains(got, "Tern") || !slices.Contains(c.names(), "filter_data") {
				t.Fatalf("the first universe is %s, with %v", got, c.names())
			}
			c.call("get_data", map[string]any{"tool_universe_id": "piers"})
			select {
			case <-c.changed:
			case <-time.After(time.Minute):
				t.Fatal("no change was announced")
			}
			o.Task = "piers"
			if got, want := c.names(), listed(t, o); !slices.Equal(got, want) || !slices.Contains(got, "get_berths") {
				t.Errorf("tools = %v, want %v", got, want)
			}
		})
	}
}

func TestATasksTableIsWhatGetDataLoads(t *testing.T) {
	o := harbour(t)
	o.Task = "piers"
	c := connect(t, o, "")
	if got := c.call("get_data", nil); !strings.Contains(got, "North") {
		t.Errorf("get_data = %s", got)
	}
	if got := c.call("get_data", map[string]any{"tool_universe_id": "ships"}); !strings.Contains(got, "cannot switch") {
		t.Errorf("get_data of another = %s", got)
	}
}

func TestServingWarnsOfMissingDocuments(t *testing.T) {
	var stderr strings.Builder
	o := Options{Capability: 4, Domain: "superhero", Stderr: &stderr,
		Location: source.Location{Suite: testkit.Checkout(t), Data: testkit.Shared(t, "vakra-mini", "data")}}
	if names := connect(t, o, "").names(); !slices.Contains(names, "query_superhero") || !strings.Contains(stderr.String(), "over superhero will find nothing") {
		t.Errorf("warnings: %q; tools: %v", stderr.String(), names)
	}
}
