package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// suiteService keeps suites under names. All that it knows is in the archive, so any
// coordinator reads them. Only the leader changes them: the archive cannot compare and swap.
type suiteService struct {
	vakrav1.UnimplementedSuiteServiceServer
	*Coordinator
}

func (s suiteService) PutSuite(ctx context.Context, req *vakrav1.PutSuiteRequest) (*vakrav1.PutSuiteResponse, error) {
	return onLeader(ctx, s.Coordinator, req, func(l *leader) (*vakrav1.PutSuiteResponse, error) {
		return l.putSuite(ctx, req)
	})
}

func (s suiteService) DeleteSuite(ctx context.Context, req *vakrav1.DeleteSuiteRequest) (*vakrav1.DeleteSuiteResponse, error) {
	return onLeader(ctx, s.Coordinator, req, func(l *leader) (*vakrav1.DeleteSuiteResponse, error) {
		return &vakrav1.DeleteSuiteResponse{}, l.deleteSuite(ctx, req.GetName(), req.GetVersion())
	})
}

func (s suiteService) PruneChunks(ctx context.Context, req *vakrav1.PruneChunksRequest) (*vakrav1.PruneChunksResponse, error) {
	return onLeader(ctx, s.Coordinator, req, func(l *leader) (*vakrav1.PruneChunksResponse, error) {
		return l.prune(ctx)
	})
}

func (l *leader) putSuite(ctx context.Context, req *vakrav1.PutSuiteRequest) (*vakrav1.PutSuiteResponse, error) {
	if err := checkSuite(req.GetName(), ""); err != nil {
		return nil, err
	}
	release, err := l.secure(ctx, suiteContent(req.GetManifest()))
	defer release()
	if err != nil {
		return nil, err
	}
	manifest, err := bundle.ReadSuite(req.GetManifest(), l.fetch(ctx))
	if err != nil {
		return nil, err
	}
	suite := bundle.Summarize(manifest)
	suite.Name, suite.Pushed = req.GetName(), timestamppb.Now()
	suite.Manifest, suite.Version = req.GetManifest(), bundle.SuiteVersion(req.GetManifest())
	l.naming.Lock()
	defer l.naming.Unlock()
	old, err := l.archive.Suite(ctx, req.GetName(), "")
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, archive.ErrDamagedSuite) && req.GetReplace():
	case err != nil:
		return nil, errStorage(err)
	case slices.Equal(old.GetManifest().GetChunks(), suite.GetManifest().GetChunks()):
		return &vakrav1.PutSuiteResponse{Suite: old, PreviousVersion: old.GetVersion()}, nil
	case !req.GetReplace():
		return nil, status.Error(codes.AlreadyExists, bundle.NameTaken(old).Error())
	}
	if err := l.checkLeading(ctx); err != nil {
		return nil, err
	}
	// A write that its caller gave up could still land, after the chunks are released.
	if err := l.archive.PutSuite(l.ctx, suite); err != nil {
		return nil, errNotCommitted(err)
	}
	return &vakrav1.PutSuiteResponse{Suite: suite, PreviousVersion: old.GetVersion()}, nil
}

func (l *leader) deleteSuite(ctx context.Context, name, version string) error {
	if err := checkSuite(name, version); err != nil {
		return err
	}
	l.naming.Lock()
	defer l.naming.Unlock()
	if current, err := l.archive.Suite(ctx, name, ""); err == nil && current.GetVersion() == version {
		return errRefused(fmt.Errorf("%s is the current version of suite %s; replace it first, or delete every version with: vakra suite delete %[2]s", version, name))
	}
	if err := l.checkLeading(ctx); err != nil {
		return err
	}
	if err := l.archive.DeleteSuite(ctx, name, version); err != nil {
		return errNotCommitted(err)
	}
	l.log.Info("suite deleted", "suite", name, "version", version)
	return nil
}

func checkSuite(name, version string) error {
	err := bundle.CheckSuiteName(name)
	if version != "" {
		err = cmp.Or(err, bundle.CheckSuiteVersion(version))
	}
	if err != nil {
		return errInvalid(err)
	}
	return nil
}

func (s suiteService) GetSuite(ctx context.Context, req *vakrav1.GetSuiteRequest) (*vakrav1.GetSuiteResponse, error) {
	if err := checkSuite(req.GetName(), req.GetVersion()); err != nil {
		return nil, err
	}
	suite, err := s.archive.Suite(ctx, req.GetName(), req.GetVersion())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.notFound(ctx, req)
	} else if err != nil {
		return nil, errStorage(err)
	}
	return &vakrav1.GetSuiteResponse{Suite: suite}, nil
}

func (s suiteService) notFound(ctx context.Context, req *vakrav1.GetSuiteRequest) error {
	if current, err := s.archive.Suite(ctx, req.GetName(), ""); err == nil {
		return status.Errorf(codes.NotFound, "suite %s does not have the version %s; its current one is %s", req.GetName(), req.GetVersion(), current.GetVersion())
	}
	names, err := s.archive.SuiteNames(ctx)
	if err != nil {
		return errStorage(err)
	}
	hint := "push one with: vakra suite push " + req.GetName()
	if names = slices.DeleteFunc(names, func(name string) bool { return name == req.GetName() }); len(names) > 0 {
		hint = nearest.Hint(req.GetName(), names)
	}
	return status.Errorf(codes.NotFound, "the cluster has no suite named %q; %s", req.GetName(), hint)
}

func (s suiteService) ListSuites(ctx context.Context, _ *vakrav1.ListSuitesRequest) (*vakrav1.ListSuitesResponse, error) {
	suites, err := s.archive.Suites(ctx)
	if err != nil {
		return nil, errStorage(err)
	}
	return &vakrav1.ListSuitesResponse{Suites: suites}, nil
}
