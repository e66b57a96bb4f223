package plan

import (
	"context"
	"fmt"
	"io"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// largeFile is the size from which hashing takes long enough to mention.
const largeFile = 64 << 20

// addDatabase checks a database and cuts it into chunks, which stay in the file. It
// reads all of it each time: no size or time of change proves that a file is the same.
func (p *Plan) addDatabase(ctx context.Context, database suite.Database, display *console.Display) (*vakrav1.File, error) {
	local, err := sqlite.OpenLocal(ctx, database)
	if err != nil {
		return nil, err
	}
	p.open = append(p.open, local)
	if local.Size() >= largeFile {
		display.Note(fmt.Sprintf("reading %s (%d MB)", database.Path, local.Size()/1e6))
	}
	file, err := chunk.Split(interruptible{ctx, io.NewSectionReader(local, 0, local.Size())})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", database.Path, err)
	}
	p.Sources.AddFile(database.Path, local, file)
	return file, nil
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
