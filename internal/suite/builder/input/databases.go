package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// Database is a SQLite file and the name by which questions know it.
type Database struct{ Name, Path string }

func isDatabase(name string) bool {
	return !strings.HasPrefix(name, ".") && slices.Contains([]string{".sqlite", ".sqlite3", ".db"}, strings.ToLower(filepath.Ext(name)))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Databases finds DIR/<db>.sqlite and DIR/<db>/<db>.sqlite, in the order of their
// names. The path can also be one database.
func Databases(path string) ([]Database, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("find the databases: %w", err)
	}
	if !info.IsDir() {
		return []Database{{stem(path), path}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var found []Database
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		inside, notFolder := os.ReadDir(child) // which, unlike the entry, follows a link
		if notFolder != nil && isDatabase(entry.Name()) {
			found = append(found, Database{stem(child), child})
		}
		inside = slices.DeleteFunc(inside, func(e os.DirEntry) bool { return !isDatabase(e.Name()) })
		if named := slices.IndexFunc(inside, func(e os.DirEntry) bool { return strings.EqualFold(stem(e.Name()), entry.Name()) }); named >= 0 {
			inside = inside[named : named+1]
		}
		switch {
		case len(inside) == 0 || strings.HasPrefix(entry.Name(), "."):
		case len(inside) == 1:
			found = append(found, Database{entry.Name(), filepath.Join(child, inside[0].Name())})
		default:
			return nil, fmt.Errorf("%s holds several databases; name the one to use %s.sqlite", child, entry.Name())
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no SQLite databases; put each at DIR/NAME.sqlite or DIR/NAME/NAME.sqlite", path)
	}
	return found, nil
}

// Description is what BIRD's files say of a column.
type Description struct {
	Table, Column string
	// Words is a readable name, About what the column is, and Values what its values mean.
	Words, About, Values string
}

// Descriptions reads database_description/<table>.csv beside the database. They only
// add to the wording, so a file that cannot be read is a warning.
func (d Database) Descriptions() (found []Description, warnings []string) {
	dir := filepath.Join(filepath.Dir(d.Path), "database_description")
	entries, _ := os.ReadDir(dir) // most databases have none
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".csv") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		records, err := descriptionRows(filepath.Join(dir, entry.Name()))
		if err != nil {
			warnings = append(warnings, err.Error()+"; its descriptions are not used")
		}
		for _, r := range records {
			found = append(found, Description{stem(entry.Name()), r.get("originalcolumnname"), r.get("columnname"), r.get("columndescription"), r.get("valuedescription")})
		}
	}
	return found, warnings
}

func descriptionRows(path string) ([]record, error) {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	s, err := findHeader(text, []string{"originalcolumnname"})
	if err != nil {
		return nil, fmt.Errorf("%s:1: the header lacks original_column_name", path)
	}
	return s.records(path, true)
}
