package input

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/postgres"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// Database is one domain's data, and the name by which questions know it.
type Database struct {
	Name string
	// Path is a SQLite file, unless there are Files. It is empty if there is a URL.
	Path string
	// Files are CSV or Parquet, a table each.
	Files []string
	// URL leads to PostgreSQL. It may hold a password, so it is never shown.
	URL string
	// Comments are what the source itself says of its columns.
	Comments []Description
}

// IsSQLite reports whether the database can be used as it is.
func (d Database) IsSQLite() bool { return d.URL == "" && len(d.Files) == 0 }

func (d Database) String() string { return cmp.Or(d.Path, "the PostgreSQL database "+d.Name) }

// address matches URLs, and connection strings of the form host=... password=...
var address = regexp.MustCompile(`:/|^[^/]*:.*@|(?i)(^|[\s;])(host|server|dbname|user|password|pwd)\s*=`)

// IsAddress reports whether --databases is no path, and so must not be shown.
func IsAddress(text string) bool {
	_, err := os.Stat(text)
	return err != nil && address.MatchString(strings.TrimPrefix(text, filepath.VolumeName(text)))
}

func atAddress(url string) ([]Database, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("the only address that --databases takes is postgres://HOST:PORT/DATABASE?user=NAME; export another kind of database as CSV or Parquet")
	}
	name, err := postgres.Name(url)
	return []Database{{Name: name, URL: url}}, err
}

// isTable passes over hidden files, and the lock files of spreadsheets.
func isTable(name string) bool {
	return !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~$") && slices.Contains([]string{".csv", ".tsv", ".parquet"}, strings.ToLower(filepath.Ext(name)))
}

// tablesIn takes a folder for a database, if it has tables besides the file of questions.
func tablesIn(dir, questions string) []Database {
	entries, _ := os.ReadDir(dir) // a file has none
	asked, _ := os.Stat(questions)
	var files []string
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		if info, _ := os.Stat(file); isTable(entry.Name()) && !os.SameFile(info, asked) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil
	}
	absolute, _ := filepath.Abs(dir)
	return []Database{{Name: filepath.Base(absolute), Path: dir, Files: files}}
}

func isDatabase(name string) bool {
	return !strings.HasPrefix(name, ".") && name != "Thumbs.db" && slices.Contains([]string{".sqlite", ".sqlite3", ".db"}, strings.ToLower(filepath.Ext(name)))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Databases finds DIR/<db>.sqlite and DIR/<db>/<db>.sqlite, in the order of their
// names. Where there are none, it finds tables in DIR, or else in each DIR/<db>. The path
// can also be one database, one table or a URL.
func Databases(path, questions string) ([]Database, error) {
	if IsAddress(path) {
		return atAddress(path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("find the databases: %w", err)
	}
	if !info.IsDir() && isTable(info.Name()) {
		return []Database{{Name: stem(path), Path: path, Files: []string{path}}}, nil
	} else if !info.IsDir() {
		return []Database{{Name: stem(path), Path: path}}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var found, folders []Database
	for _, entry := range entries {
		child := filepath.Join(path, entry.Name())
		inside, notFolder := os.ReadDir(child) // which, unlike the entry, follows a link
		if notFolder != nil && isDatabase(entry.Name()) {
			found = append(found, Database{Name: stem(child), Path: child})
		}
		if !strings.HasPrefix(entry.Name(), ".") {
			folders = append(folders, tablesIn(child, questions)...)
		}
		inside = slices.DeleteFunc(inside, func(e os.DirEntry) bool { return !isDatabase(e.Name()) })
		if named := slices.IndexFunc(inside, func(e os.DirEntry) bool { return strings.EqualFold(stem(e.Name()), entry.Name()) }); named >= 0 {
			inside = inside[named : named+1]
		}
		switch {
		case len(inside) == 0 || strings.HasPrefix(entry.Name(), "."):
		case len(inside) == 1:
			found = append(found, Database{Name: entry.Name(), Path: filepath.Join(child, inside[0].Name())})
		default:
			return nil, fmt.Errorf("%s holds several databases; name the one to use %s.sqlite", child, entry.Name())
		}
	}
	for _, databases := range [][]Database{found, tablesIn(path, questions), folders} {
		if len(databases) > 0 {
			return databases, nil
		}
	}
	return nil, fmt.Errorf("%s has no SQLite databases, and no .csv, .tsv or .parquet files; put each database at DIR/NAME.sqlite, or each table at DIR/TABLE.csv", path)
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
	if d.URL != "" {
		return d.Comments, nil
	} else if len(d.Files) > 0 {
		dir = filepath.Join(filepath.Dir(d.Files[0]), "database_description")
	}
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
