package rpc

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestRetry(t *testing.T) {
	away, refused := status.Error(codes.Unavailable, "away"), status.Error(codes.NotFound, "no")
	ended, end := context.WithCancel(t.Context())
	end()
	for name, tc := range map[string]struct {
		ctx     context.Context
		answers []error // the last is what Retry returns
	}{
		"an unavailable peer is asked again":    {t.Context(), []error{away, away, nil}},
		"any other error is final":              {t.Context(), []error{away, refused}},
		"an ended context keeps the last error": {ended, []error{away}},
	} {
		t.Run(name, func(t *testing.T) {
			calls := 0
			err := Retry(tc.ctx, func() error { calls++; return tc.answers[min(calls, len(tc.answers))-1] })
			if want := tc.answers[len(tc.answers)-1]; !errors.Is(err, want) || calls != len(tc.answers) {
				t.Errorf("Retry = %v after %d calls, want %v after %d", err, calls, want, len(tc.answers))
			}
		})
	}
}

func TestReasonDropsGRPCsWrappingButNotOurs(t *testing.T) {
	bare := status.Error(codes.NotFound, "no such run")
	wrapped := fmt.Errorf("watch: %w", bare)
	if Reason(bare) != "no such run" || Reason(wrapped) != wrapped.Error() {
		t.Errorf("Reason = %q and %q", Reason(bare), Reason(wrapped))
	}
}
