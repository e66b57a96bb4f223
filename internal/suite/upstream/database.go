package upstream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const (
	sqliteHeader     = "SQLite format 3\x00"
	sqliteHeaderSize = 100
)

// Database locates a database in the dataset, and checks that it starts as one
// and is as long as it says.
func (s *Source) Database(name string) (suite.Database, error) {
	if !isPlainName(name) {
		return suite.Database{}, fmt.Errorf("%q is not the name of a database", name)
	}
	path, err := locate(s.data, "databases", name, name+".sqlite")
	if err != nil {
		return suite.Database{}, fmt.Errorf("database %s: %w", name, err)
	}
	switch head, size, err := readHead(path); {
	case errors.Is(err, fs.ErrNotExist):
		return suite.Database{}, suite.Unavailable("database %s is not at %s; download it from VAKRA's dataset, or point --data at the folder that holds databases/", name, path)
	case err != nil:
		return suite.Database{}, fmt.Errorf("database %s: %w", name, err)
	case strings.HasPrefix(head, yamlfile.LFSPointer):
		return suite.Database{}, suite.Unavailable("database %s: %s %s", name, path, yamlfile.LFSAdvice)
	case !strings.HasPrefix(head, sqliteHeader):
		return suite.Database{}, fmt.Errorf("database %s: %s is not a SQLite file; download it again", name, path)
	case size < statedSize(head):
		return suite.Database{}, fmt.Errorf("database %s: %s is cut short, at %d bytes of at least %d; download it again", name, path, size, statedSize(head))
	}
	return suite.Database{Path: path}, nil
}

// statedSize is the least size of a database that starts with head. See
// https://sqlite.org/fileformat.html#in_header_database_size.
func statedSize(head string) int64 {
	// The count of pages is stale unless the two change counters agree.
	if len(head) < sqliteHeaderSize || head[24:28] != head[92:96] {
		return sqliteHeaderSize
	}
	pageSize := int64(binary.BigEndian.Uint16([]byte(head[16:])))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	return pageSize * int64(binary.BigEndian.Uint32([]byte(head[28:])))
}

func readHead(path string) (head string, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	data, err := io.ReadAll(io.LimitReader(file, sqliteHeaderSize))
	return string(data), info.Size(), err
}
