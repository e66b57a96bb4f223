package endpoints

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func ask(t *testing.T, m *Model) error {
	_, err := m.Replicas[0].Complete(t.Context(), &model.Request{Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: "Who?"}}})
	return err
}

func withCommand(t *testing.T, server *fakemodel.Server, line string) *Model {
	m, err := resolve(t, fmt.Sprintf("endpoints:\n  azure: {url: %q, key_command: %q}", server.Root+"/deployments/../v1", line), nil, "azure/m", Chat)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestARefusedTokenIsReplacedOnceForAllCallers(t *testing.T) {
	var valid atomic.Int32
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Header.Get("Authorization") != fmt.Sprint("Bearer secret-token-", valid.Load()) {
			return fakemodel.Fail(401, "", "expired")
		}
		return fakemodel.Say("Bob")
	})
	runs := filepath.Join(t.TempDir(), "runs")
	m := withCommand(t, server, "echo >>"+runs+"; echo secret-token-$(($(wc -l <"+runs+")))")
	for range 3 {
		valid.Add(1)
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				if err := ask(t, m); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
	}
	if lines, _ := os.ReadFile(runs); len(lines) != 3 {
		t.Errorf("the command ran %d times; want 3", len(lines))
	}
}

func TestACommandThatGivesNoTokenSaysWhyAndShowsNone(t *testing.T) {
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		return fakemodel.Fail(401, "", "bad "+req.Header.Get("Authorization"))
	})
	for line, want := range map[string]string{
		"echo secret-token; echo secret-token: log in first >&2; exit 1": "log in first",
		"echo Your token is secret-token":                                "nothing else",
		"true":                                                           "must print",
		"echo secret-token":                                              "bad Bearer [key]",
	} {
		fault, _ := errors.AsType[*model.Error](ask(t, withCommand(t, server, line)))
		if fault == nil || fault.Kind != model.Misconfigured || !strings.Contains(fault.Message, want) || strings.Contains(fault.Message, "secret-token") {
			t.Errorf("%s gives %+v; want a bad setting that says %q", line, fault, want)
		}
	}
}

func TestATokenLastsUntilShortlyBeforeItSaysItExpires(t *testing.T) {
	jwt := "a." + base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"exp": %d}`, time.Now().Add(time.Hour).Unix())) + ".c"
	if life := lifeOf(jwt); life > time.Hour-tokenMargin || life < time.Hour/2 || lifeOf("ya29.opaque.token") != tokenLife {
		t.Errorf("a token of an hour lasts %v, and an opaque one %v", life, lifeOf("ya29.opaque.token"))
	}
}
