package explore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
)

// withSession opens the chosen tools on src, and closes them after use. What MCP
// servers print is at level Info.
func (c *choice) withSession(ctx context.Context, src suite.Source, level slog.Level, use func(*tools.Session) error) error {
	log := slog.New(slog.NewTextHandler(secret.Lines(c.stderr), &slog.HandlerOptions{Level: level}))
	host, err := toolbox.NewHost(toolbox.HostConfig{MCP: c.servers, Log: log})
	if err != nil {
		return err
	}
	defer host.Close()
	box, err := toolbox.FromSource(warningSource{src, c.stderr}, c.domain, c.scope.Capability, host)
	if err != nil {
		return err
	}
	defer box.Close()
	session, err := box.Open(ctx, c.scope)
	if err != nil {
		return err
	}
	defer session.Close()
	return use(session)
}

// warningSource tells of empty collections as they are read, since a retriever
// without documents looks as if it worked.
type warningSource struct {
	suite.Source
	stderr io.Writer
}

func (s warningSource) Documents(collection string) ([]suite.Passage, error) {
	passages, err := s.Source.Documents(collection)
	switch {
	case errors.Is(err, suite.ErrUnavailable):
		fmt.Fprintf(s.stderr, "warning: the retriever over %s will find nothing: %v\n", collection, err)
	case err == nil && len(passages) == 0:
		fmt.Fprintf(s.stderr, "warning: the retriever over %s will find nothing: it has no documents\n", collection)
	}
	return passages, err
}
