package runclient

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// uploadInterval is the time between two lines about an upload.
const uploadInterval = 5 * time.Second

// Push sends the chunks that the cluster lacks.
func (c *Client) Push(ctx context.Context, sources *chunk.Sources) error {
	return c.retry(ctx, "take the suite", func() error {
		missing, err := c.chunks.FindMissingChunks(ctx, &vakrav1.FindMissingChunksRequest{Digests: sources.Digests()})
		if err != nil || len(missing.GetDigests()) == 0 {
			return err
		}
		upload := startUpload(c.Display, sources.Size(missing.GetDigests()))
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := c.chunks.PushChunks(ctx)
		if err != nil {
			return err
		}
		for _, digest := range missing.GetDigests() {
			piece, err := sources.Read(digest)
			if err != nil {
				return err
			}
			if stream.Send(&vakrav1.PushChunksRequest{Chunk: piece}) != nil {
				break // closing says why
			}
			upload.add(len(piece.GetData()))
			c.lastHeard = time.Now()
			c.Display.Waiting("")
		}
		_, err = stream.CloseAndRecv()
		return err
	})
}

// NameContent has the cluster take a suite or a run that was pushed, and pushes again
// what a pruning has removed in between.
func NameContent(push, name func() error) error {
	const pushes = 5
	err := name()
	for i := 0; i < pushes && status.Code(err) == codes.Aborted && push() == nil; i++ {
		err = name()
	}
	return err
}

// upload shows how far a push has come.
type upload struct {
	display      *console.Display
	sent, total  int64
	began, shown time.Time
}

func startUpload(display *console.Display, total int64) *upload {
	display.Note(fmt.Sprintf("pushing %s that the cluster does not have", megabytes(total)))
	now := time.Now()
	return &upload{display: display, total: total, began: now, shown: now}
}

func (u *upload) add(bytes int) {
	u.sent += int64(bytes)
	if now := time.Now(); now.Sub(u.shown) >= uploadInterval {
		speed := float64(u.sent) / now.Sub(u.began).Seconds()
		left := time.Duration(float64(u.total-u.sent)/speed) * time.Second
		u.display.Note(fmt.Sprintf("pushed %s of %s, %s/s, ETA %s", megabytes(u.sent), megabytes(u.total), megabytes(int64(speed)), left))
		u.shown = now
	}
}

func megabytes(size int64) string {
	if size < 100e3 {
		return fmt.Sprintf("%.1f kB", float64(size)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(size)/1e6)
}
