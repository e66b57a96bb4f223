package archive

import (
	"context"
	"fmt"
)

// Guarded returns l with each write and deletion preceded by permit, which may wait or
// refuse. A nil permit allows all.
func Guarded(l Location, permit func(context.Context) error) Location {
	if permit == nil {
		return l
	}
	return guarded{l, permit}
}

type guarded struct {
	Location
	permit func(context.Context) error
}

func (g guarded) String() string { return fmt.Sprint(g.Location) }

func (g guarded) do(ctx context.Context, write func() error) error {
	if err := g.permit(ctx); err != nil {
		return err
	}
	return write()
}

func (g guarded) Put(ctx context.Context, key string, data []byte) error {
	return g.do(ctx, func() error { return g.Location.Put(ctx, key, data) })
}

func (g guarded) PutIf(ctx context.Context, key, version string, data []byte) error {
	return g.do(ctx, func() error { return g.Location.PutIf(ctx, key, version, data) })
}

func (g guarded) MoveIf(ctx context.Context, key, version, file, contentType string) error {
	return g.do(ctx, func() error { return g.Location.MoveIf(ctx, key, version, file, contentType) })
}

func (g guarded) Delete(ctx context.Context, key string) error {
	return g.do(ctx, func() error { return g.Location.Delete(ctx, key) })
}
