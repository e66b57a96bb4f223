package native

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

// format is the newest version of the format that this package reads.
const format = 2

type manifest struct {
	Format      int    `yaml:"format"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Split       bool   `yaml:"split"`
}

// readManifest checks suite.yaml and fills in the suite's name.
func readManifest(root *folder) (*manifest, error) {
	doc, err := root.parse(manifestFile)
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, fmt.Errorf("%s has no suite.yaml; name the folder that holds it, or start a suite with \"vakra suite init\"", root.label)
	}
	// The version comes first, since a newer format has keys that this one does not.
	var m manifest
	version := doc.Get("format")
	if !version.IsNull() {
		if err := version.DecodeAs("format", &m.Format); err != nil {
			return nil, err
		}
		if m.Format > format {
			return nil, version.Errorf("the suite is in format %d, and this vakra reads up to format %d; update vakra", m.Format, format)
		}
	}
	if err := doc.Decode(&m); err != nil {
		return nil, err
	}
	if m.Format < 1 {
		return nil, cmp.Or(version, doc).Errorf("the suite must state its format; write \"format: 1\"")
	}
	if m.Split && m.Format < splitFormat {
		return nil, doc.Get("split").Errorf("a suite with parts is in format %d; write \"format: %[1]d\"", splitFormat)
	}
	name := strings.TrimSpace(m.Name)
	if strings.ContainsFunc(name, unicode.IsControl) {
		return nil, doc.Get("name").Errorf("the name is not one line of text; move the rest to description")
	}
	m.Name = cmp.Or(name, filepath.Base(cmp.Or(root.onDisk, root.label)))
	return &m, nil
}
