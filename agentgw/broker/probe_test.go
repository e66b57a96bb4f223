package broker

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/fixture/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestProbe(t *testing.T) {
	const key = "sk-test-0123456789"
	for name, tc := range map[string]struct {
		response       fakemodel.Response
		notReady, stop string
	}{
		"an answer is ready":              {fakemodel.Say("OK"), "", ""},
		"a rate limit is ready":           {fakemodel.Fail(429, "", "slow down"), "", ""},
		"a bad call is ready":             {fakemodel.Fail(400, "tool_use_failed", "no"), "", ""},
		"a loading server is waited for":  {fakemodel.Fail(503, "", "Loading model"), "Loading model", ""},
		"a spent quota stops no run":      {fakemodel.Fail(429, "insufficient_quota", "no"), "insufficient_quota", ""},
		"a bad key names its variable":    {fakemodel.Fail(401, "", "bad key "+key), "", "OPENAI_API_KEY"},
		"an unknown model is named":       {fakemodel.Fail(404, "", "no"), "", "openai/m: HTTP 404"},
		"a lack of tool calling stops":    {fakemodel.Fail(400, "", "m does not support tools"), "", "does not support tools"},
		"a refused temperature has a fix": {fakemodel.Fail(400, "", "'temperature' does not support 0"), "", "--temperature none"},
		"so has a refused length":         {fakemodel.Fail(400, "", "'max_completion_tokens' is not supported"), "", "leave max_tokens unsent"},
		"the first setting is the one":    {fakemodel.Fail(400, "", "top_p cannot go with temperature"), "", "leave top_p unsent"},
		"a setting has its name here":     {fakemodel.Fail(400, "", "Unknown parameter: reasoning_effort"), "", "leave reasoning unsent"},
	} {
		t.Run(name, func(t *testing.T) {
			server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return tc.response })
			e, err := withEnv(t, env{"OPENAI_BASE_URL": server.URL, "OPENAI_API_KEY": key}).Endpoint("openai/m")
			if err != nil {
				t.Fatal(err)
			}
			found, err := e.Probe(t.Context(), Trial{Sampling: &vakrav1.Sampling{Temperature: proto.Float64(0)}, Timeout: limit})
			notReady := found.NotReady
			said := fmt.Sprint(notReady, err)
			if (notReady == "") != (tc.notReady == "") || (err == nil) != (tc.stop == "") || !strings.Contains(said, tc.notReady+tc.stop) || strings.Contains(said, key) {
				t.Errorf("Probe = %q, %v; want %q, %q and no key", notReady, err, tc.notReady, tc.stop)
			}
			for _, sent := range server.Take() {
				if !sent.IsProbe() || sent.Temperature == nil {
					t.Errorf("sent %s; want a question of our own, with the run's temperature", sent.Body)
				}
			}
		})
	}
}
