package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/csvfile"
	"github.com/vakra-cluster/vakra/internal/suite/builder/screen"
	"github.com/vakra-cluster/vakra/internal/tools/sql"
)

// Options say what to build.
type Options struct {
	// Databases is a path or a URL, and Out a folder. Questions and Documents may be empty.
	Databases, Questions, Documents, Out string
	// Replace lets Out be an earlier build.
	Replace bool
	// Capabilities and Domains narrow the build, unless they are empty.
	Capabilities []int
	Domains      []string
	// Tables narrows each database, unless it is empty. Readings say how CSV cells are written.
	Tables   []string
	Readings csvfile.Readings
	// Columns overrules the search for secret columns.
	Columns screen.Choice
	Settings
	// Writer, if set, rewords the finished tasks and tools.
	Writer Writer
}

// Settings are all that decides a build besides its input.
type Settings struct {
	Seed int64 `json:"seed"`
	// Generate is how many tasks each database is to have in each capability that its questions do not fill.
	Generate int `json:"generate"`
	// Variants is how many each question is to have besides itself.
	Variants     int  `json:"variants"`
	VariantsOnly bool `json:"variants_only"`
	Hints        bool `json:"hints"`
	MaxRows      int  `json:"max_rows"`
	// HoldOut is the percentage of the tasks for the test part, which also has all those of HoldOutDomains.
	HoldOut        int      `json:"hold_out,omitempty"`
	HoldOutDomains []string `json:"hold_out_domains,omitempty"`
	// SampleRows is the most rows that a table keeps, unless it is 0.
	SampleRows int `json:"sample_rows,omitempty"`
	// QueryTimeout is in nanoseconds in JSON.
	QueryTimeout time.Duration `json:"query_timeout_ns"`
}

// Defaults are the command's. A statement's time is well within a tool's, so that a
// slower executor still finishes it.
var Defaults = Settings{Generate: 40, MaxRows: 10_000, QueryTimeout: 10 * time.Second}

// Check refuses options that can be seen to be wrong without reading a file.
func (o *Options) Check() error {
	if err := suite.CheckCapabilities(o.Capabilities); err != nil {
		return err
	}
	switch {
	case o.Databases == "":
		return errors.New("give --databases: a SQLite, CSV or Parquet file, a folder of them, or a postgres:// URL")
	case o.SampleRows < 0:
		return errors.New("--sample-rows cannot be negative")
	case o.Out == "":
		return errors.New("give --out: the folder to write the suite to")
	case o.Variants < 0 || o.Generate < 0 || o.MaxRows < 1:
		return errors.New("--variants and --generate cannot be negative, and --max-rows must be at least 1")
	case o.QueryTimeout <= 0 || o.QueryTimeout > sql.DefaultLimits.Time:
		return fmt.Errorf("--query-timeout must be above 0, and at most the %s that a tool gets", sql.DefaultLimits.Time)
	case o.HoldOut < 0 || o.HoldOut > 99:
		return errors.New("--hold-out is a percentage of the tasks, from 1 to 99")
	case o.VariantsOnly && o.Variants == 0:
		return errors.New("--variants-only needs --variants N")
	case o.Questions == "" && o.Variants > 0:
		return errors.New("variants are made from questions; give --questions FILE, or raise --generate")
	case o.Documents != "" && !o.wants(suite.MultiTurn):
		return errors.New("--documents are for capability 4; add it to --capability")
	case o.Writer != nil && !strings.Contains(o.Writer.Name(), "/"):
		return fmt.Errorf("--writer %s lacks its provider; write it as in openai/%[1]s", o.Writer.Name())
	}
	return o.Readings.Check()
}

func (o *Options) wants(capability int) bool {
	return len(o.Capabilities) == 0 || slices.Contains(o.Capabilities, capability)
}
