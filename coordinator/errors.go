package coordinator

import (
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// This file gives every error that crosses the wire its code. Callers repeat a
// call on UNAVAILABLE, and on nothing else.

var (
	errNotLeading = status.Error(codes.Unavailable, "this coordinator is not the leader")
	errNoGateway  = status.Error(codes.Unavailable, "no gateway answers; start one with: vakra gateway")
	errVoidClaim  = status.Error(codes.NotFound, "the claim is void or was used before")
	errNoEpisode  = status.Error(codes.NotFound, "no run has that episode")
)

func errNoRun(name string) error {
	return status.Errorf(codes.NotFound, "there is no run named %q", name)
}

// errOpening is for a run that a new leader has not read yet.
func errOpening(name string, why error) error {
	if why == nil {
		return status.Errorf(codes.Unavailable, "the leader is reading run %s from the archive", name)
	}
	return status.Errorf(codes.Unavailable, "cannot read run %s yet: %v", name, why)
}

func errUnreadable(name string, why error) error {
	return status.Errorf(codes.DataLoss, "cannot read run %s: %v; or remove it with: vakra runs delete %[1]s", name, why)
}

func errDeleting(name string) error {
	return status.Errorf(codes.Unavailable, "run %s is being deleted", name)
}

// errNotPushed is for content that a push has yet to bring, or brought too long ago.
func errNotPushed(digest string) error {
	return status.Errorf(codes.Aborted, "chunk %s has not been pushed, or has been removed since; give the same vakra run or vakra suite push again", digest)
}

// errCannotPrune is for a suite or a run whose chunks cannot be told from the rest.
func errCannotPrune(name string, why error, deleteCommand string) error {
	return status.Errorf(codes.DataLoss, "no chunk was removed, since those of %s cannot be listed: %v; or remove it with: %s %[1]s", name, why, deleteCommand)
}

// errInvalid is for a request that is wrong in itself.
func errInvalid(err error) error {
	return status.Error(codes.InvalidArgument, err.Error())
}

// errRefused is for a request that the user must change something to repeat.
func errRefused(err error) error {
	return status.Error(codes.FailedPrecondition, err.Error())
}

// errNotCommitted is for a write that may work later, as on a full disk.
func errNotCommitted(err error) error {
	return status.Errorf(codes.Unavailable, "cannot write to the archive: %v", err)
}

// errStorage is for stored data that cannot be read or written.
func errStorage(err error) error {
	return status.Error(codes.DataLoss, err.Error())
}
