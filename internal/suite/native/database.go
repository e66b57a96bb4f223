package native

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

const (
	databaseFile = "database.sqlite"
	scriptFile   = "database.sql"
)

var databaseExtensions = []string{".sqlite", ".sqlite3", ".db"}

// readDatabase returns a domain's database, once its tools and tables are known
// to fit it.
func readDatabase(f *folder, tools *toolList, tables []*table) (suite.Database, error) {
	name, err := findDatabase(f)
	if err != nil {
		return suite.Database{}, err
	}
	var database suite.Database
	switch {
	case f.isLFSPointer(name):
		err = suite.Unavailable("%s %s", f.path(name), yamlfile.LFSAdvice)
	case strings.EqualFold(name, scriptFile):
		database.Data, err = buildFile(f, name)
	case f.onDisk != "":
		database.Path = filepath.Join(f.onDisk, name)
	default:
		database.Data, err = f.read(name)
	}
	if err == nil {
		err = verify(tools, tables, database, f.path(name))
	}
	if err != nil {
		return suite.Database{}, err
	}
	return database, nil
}

// findDatabase never chooses between two files, since the one that was edited
// might be the one left unread.
func findDatabase(f *folder) (string, error) {
	var named, others []string
	for _, name := range f.files {
		if strings.EqualFold(name, databaseFile) || strings.EqualFold(name, scriptFile) {
			named = append(named, name)
		} else if slices.Contains(databaseExtensions, strings.ToLower(filepath.Ext(name))) {
			others = append(others, name)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return "", fmt.Errorf("%s holds both %s and %s; remove or rename the one that is not to be used", f.label, named[0], named[1])
	case len(others) == 1:
		return others[0], nil
	case len(others) > 1:
		return "", fmt.Errorf("%s holds several databases (%s); rename the one to use to %s", f.label, strings.Join(others, ", "), databaseFile)
	}
	return "", suite.Unavailable("%s is missing; put the domain's SQLite file there, or a script that builds it in %s", f.path(databaseFile), scriptFile)
}

func buildFile(f *folder, name string) ([]byte, error) {
	data, err := f.read(name)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(string(data[:min(len(data), 16)]), "SQLite format 3") {
		return nil, fmt.Errorf("%s is a database, not a script; rename it to %s", f.path(name), databaseFile)
	}
	script, err := yamlfile.Text(f.path(name), data)
	if err != nil {
		return nil, err
	}
	return build(f.path(name), script, scriptTimeLimit)
}
