package tools

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// MaxCallBytes bounds the name and arguments of an agent's call. Arguments are decoded
// several times on their way to a report, each time to some twenty times their size.
const MaxCallBytes = 1 << 20

// Session is all the tools of one episode. It is not safe for concurrent use.
type Session struct {
	instances []Instance
}

// Open starts an episode on each kind. Tools are listed in the order of kinds.
func Open(ctx context.Context, kinds []Kind, scope Scope) (*Session, error) {
	s := &Session{}
	for _, kind := range kinds {
		instance, err := kind.Open(ctx, scope)
		if err != nil {
			s.Close()
			return nil, err
		}
		if instance != nil {
			s.instances = append(s.instances, instance)
		}
	}
	if err := s.checkNames(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// checkNames refuses a tool that one of an earlier kind would hide. An MCP
// server's names are not known until it is reached, so no suite check finds this.
func (s *Session) checkNames() error {
	for i, later := range s.instances {
		for _, earlier := range s.instances[:i] {
			for _, spec := range later.Catalog().specs {
				if earlier.Catalog().schemas[spec.GetName()] != nil {
					return fmt.Errorf("the domain has two tools named %s; rename one", spec.GetName())
				}
			}
		}
	}
	return nil
}

// Specs lists the tools. The list and its specs are shared and must not be changed.
func (s *Session) Specs() []*vakrav1.Tool {
	if len(s.instances) == 1 {
		return slices.Clip(s.instances[0].Catalog().specs)
	}
	var specs []*vakrav1.Tool
	for _, instance := range s.instances {
		specs = append(specs, instance.Catalog().specs...)
	}
	return specs
}

// Digest identifies what [Session.Specs] returns.
func (s *Session) Digest() string {
	hash := sha256.New()
	for _, instance := range s.instances {
		_, _ = io.WriteString(hash, instance.Catalog().digest) // a hash cannot fail
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Call runs a tool on arguments as an agent wrote them. Whatever the agent got
// wrong comes back as the call's response; an error is a fault of ours.
func (s *Session) Call(ctx context.Context, name, arguments string) (*vakrav1.Call, error) {
	return s.answer(name, arguments, func(instance Instance, args *pyjson.Object) (string, error) { return instance.Call(ctx, name, args) })
}

// Fail is [Session.Call] as if the tool failed for this reason. It runs nothing.
func (s *Session) Fail(name, arguments, why string) (*vakrav1.Call, error) {
	return s.answer(name, arguments, func(Instance, *pyjson.Object) (string, error) { return "", Failure(why) })
}

// runner runs a tool whose name and arguments were accepted.
type runner func(Instance, *pyjson.Object) (string, error)

func (s *Session) answer(name, arguments string, run runner) (*vakrav1.Call, error) {
	start := awake.Now()
	response, outcome, err := s.call(name, arguments, run)
	var failure Failure
	if errors.As(err, &failure) {
		response = "Error: " + strings.ToValidUTF8(string(failure), "\uFFFD")
	} else if err != nil {
		return nil, fmt.Errorf("call %s: %w", name, err)
	}
	return &vakrav1.Call{
		Name: name, Arguments: arguments, Response: response, Outcome: outcome,
		Duration: durationpb.New(awake.Since(start)), Retriever: s.isRetriever(name),
	}, nil
}

func (s *Session) isRetriever(name string) bool {
	return slices.ContainsFunc(s.instances, func(instance Instance) bool { return instance.Catalog().retrievers[name] })
}

// AddContentDigests sets the content digest of those of the session's calls
// whose responses only refer to their results. It can mean reading whole tables,
// so it is not done on every call.
func (s *Session) AddContentDigests(calls []*vakrav1.Call) {
	for _, instance := range s.instances {
		referrer, ok := instance.(Referrer)
		for _, call := range calls {
			if ok && call.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_OK && call.GetContentDigest() == "" {
				call.ContentDigest = referrer.ContentDigest(call.GetResponse())
			}
		}
	}
}

// Column is [Referrer.Column], which gold can refer to and no tool need offer.
func (s *Session) Column(ctx context.Context, handle, name string) (string, error) {
	for _, instance := range s.instances {
		if referrer, ok := instance.(Referrer); ok {
			return referrer.Column(ctx, handle, name)
		}
	}
	return "", Failure("there are no tables")
}

// Close frees what the episode's tools hold.
func (s *Session) Close() {
	for _, instance := range s.instances {
		if closer, ok := instance.(interface{ Close() }); ok {
			closer.Close()
		}
	}
}

func (s *Session) call(name, arguments string, run runner) (string, vakrav1.CallOutcome, error) {
	for _, instance := range s.instances {
		compile, ok := instance.Catalog().schemas[name]
		if !ok {
			continue
		}
		schema, err := compile()
		if err != nil {
			return "", 0, err
		}
		args, err := schema.accept(arguments)
		if err != nil {
			return "", vakrav1.CallOutcome_CALL_OUTCOME_INVALID_ARGUMENTS, err
		}
		response, err := run(instance, args)
		var failure Failure
		if errors.As(err, &failure) {
			// The call is part of the text so that two different calls that fail
			// alike do not count as the same response.
			err = Failf("%s failed on %s: %s", name, pyjson.DumpsCanonical(args), failure)
			return "", vakrav1.CallOutcome_CALL_OUTCOME_FAILED, err
		}
		return response, vakrav1.CallOutcome_CALL_OUTCOME_OK, err
	}
	// No name is suggested: VAKRA's agents get no such help.
	return "", vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL, Failf("there is no tool named %q", name)
}
