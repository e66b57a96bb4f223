package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// LocalFile is a database where the user keeps it.
type LocalFile struct {
	File
	closer io.Closer // nil unless it is a file on disk
}

// OpenLocal opens a suite's database as SQLite would read it now, and checks it. If
// the file changes under it later, its reads fail.
func OpenLocal(ctx context.Context, database suite.Database) (*LocalFile, error) {
	if database.Remote != nil {
		return &LocalFile{File: database.Remote}, nil
	}
	if database.Path == "" {
		return &LocalFile{File: bytes.NewReader(database.Data)}, nil
	}
	file, err := snapshot(ctx, database.Path)
	if err != nil {
		return nil, err
	}
	db := Open(file)
	defer db.Close()
	if err := db.Check(ctx); err != nil {
		return nil, errors.Join(errUnreadable(database.Path, err), file.Close())
	}
	return &LocalFile{File: file, closer: file}, nil
}

func errUnreadable(path string, err error) error {
	return fmt.Errorf("%s: %w; the file may be cut short, so download or export it again", path, err)
}

// checkHeader explains the usual ways in which a file is no database. It also says
// whether the database keeps a write-ahead log.
func checkHeader(f File) (logged bool, _ error) {
	head := make([]byte, 20)
	_, _ = f.ReadAt(head, 0) // a short file fails the comparison
	switch {
	case bytes.HasPrefix(head, []byte("version https://")):
		return false, errors.New("this is a Git LFS pointer, not the database; run git lfs pull, or download the file again")
	case !bytes.HasPrefix(head, []byte("SQLite format 3\x00")):
		return false, errors.New("this is not a SQLite database; download or export it again")
	}
	// SQLite misses a cut inside the last page until a query reads that page. The
	// header gives the largest page size as 1.
	pageSize := int64(binary.BigEndian.Uint16(head[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	if pageSize > 0 && f.Size()%pageSize != 0 {
		return false, errors.New("the file is cut short, in the middle of a page; download or export it again")
	}
	return head[19] == 2, nil
}

// Inspect lends use a connection that may run PRAGMA, which the tools' may not.
func (f *LocalFile) Inspect(use func(*sqlite3.Conn) error) error {
	conn, jail, err := openJail(&reader{file: f}, maxTempBytes)
	if err != nil {
		return err
	}
	defer jail.close()
	return errors.Join(use(conn), conn.Close())
}

// Close closes the file.
func (f *LocalFile) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}
