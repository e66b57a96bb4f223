package export

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// The formats, as --format names them.
const (
	CSV      = "csv"
	Parquet  = "parquet"
	Markdown = "markdown"
	Chat     = "chat"
	Inspect  = "inspect"
)

// Formats lists them.
var Formats = []string{CSV, Parquet, Markdown, Chat, Inspect}

var formatOfExtension = map[string]string{".csv": CSV, ".parquet": Parquet, ".md": Markdown, ".markdown": Markdown, ".jsonl": Chat, inspectExtension: Inspect}

// DefaultMaxTools is the most that OpenAI takes in a request.
const DefaultMaxTools = 128

// Options say what to export, and how.
type Options struct {
	// CacheDir keeps the proof that an earlier Output is ours to replace.
	CacheDir string
	// Dir is the output folder, on disk or in a bucket.
	Dir string
	// Output is the file to write. Empty or "-" is standard output. For Inspect it may be a folder.
	Output string
	// Format may be left to Output's extension.
	Format string
	Choice Choice
	// MaxTools caps the tool definitions of a chat line. Zero is no cap.
	MaxTools int
	// Experiments lets repaired and tool-faulted episodes into chat.
	Experiments bool
}

// Resolve settles the format, and refuses options that are wrong whatever the folder holds.
func (o *Options) Resolve() error {
	if o.Output == "-" {
		o.Output = ""
	}
	if o.Format = strings.ToLower(o.Format); o.Format == "md" {
		o.Format = Markdown
	}
	implied := formatOfExtension[strings.ToLower(filepath.Ext(o.Output))]
	switch {
	case strings.HasPrefix(o.Output, "s3://"):
		return errors.New("--output is a file on disk; write it there, and copy it to the bucket")
	case o.Format == "" && implied == "":
		return errors.New("give --format csv, parquet, markdown, chat or inspect, or an --output that ends in .csv, .parquet, .md, .jsonl or .eval")
	case o.Format == "":
		o.Format = implied
	case !slices.Contains(Formats, o.Format):
		return fmt.Errorf("unknown --format %q; choose from %s", o.Format, strings.Join(Formats, ", "))
	case o.Format == Inspect && implied != Inspect && filepath.Ext(o.Output) != "" && !namesLogFolder(o.Output):
		return fmt.Errorf("an Inspect log is known by its name, so Inspect could not read %s; give a name that ends in .eval, or a folder with a slash", o.Output)
	case implied != "" && implied != o.Format:
		return fmt.Errorf("--format is %s, but the name %s says %s; change one", o.Format, o.Output, implied)
	}
	c := o.Choice
	c.Agents = nil
	switch others := c.flags(); {
	case o.Format == Markdown && len(others) > 0:
		return fmt.Errorf("markdown gives an agent's figures for the whole run, so it takes --agent and not %s", others[0])
	case c.Passed && c.Failed:
		return errors.New("give --passed or --failed, not both")
	case !slices.Contains([]string{"", byStrict, byScore}, c.By):
		return fmt.Errorf("unknown --by %q; %s", c.By, nearest.Hint(c.By, []string{byStrict, byScore}))
	case c.By != "" && !c.Passed && !c.Failed:
		return errors.New("--by needs --passed or --failed")
	case o.MaxTools < 0:
		return errors.New("--max-tools must be 0, for all, or more")
	}
	return nil
}
