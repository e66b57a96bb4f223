package sql

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Limits bound one call. A call that passes one fails, and the episode goes on.
type Limits struct {
	// Time does not count the wait for a connection.
	Time          time.Duration
	ResponseBytes int
}

// DefaultLimits are those of a run. The time is VAKRA's; the size is some
// thirty times what the largest context windows hold.
var DefaultLimits = Limits{Time: 30 * time.Second, ResponseBytes: 32 << 20}

// Kind is a domain's SQL tools.
type Kind struct {
	catalogs  map[int]*tools.Catalog // by capability, where that has only some of the tools
	catalog   *tools.Catalog
	byName    map[string]func() (*Tool, error)
	databases map[string]*sqlite.DB
	limits    Limits
	responses *Responses
	serial    int64
}

// NewKind serves defs on databases, which stay the caller's to close. A tool
// whose database is not among them is listed, and fails when called. responses may be nil.
func NewKind(defs []suite.SQLTool, databases map[string]*sqlite.DB, limits Limits, responses *Responses) *Kind {
	k := &Kind{byName: make(map[string]func() (*Tool, error), len(defs)), databases: databases, limits: limits, responses: responses, serial: kinds.Add(1)}
	specs := make([]*vakrav1.Tool, len(defs))
	for i := range defs {
		specs[i] = spec(&defs[i])
		k.byName[defs[i].Name] = sync.OnceValues(func() (*Tool, error) { return Compile(&defs[i]) })
	}
	k.catalog, k.catalogs = tools.NewCatalog(specs), map[int]*tools.Catalog{}
	for capability := suite.Endpoints; capability <= suite.MultiTurn; capability++ {
		var offered []*vakrav1.Tool
		for i := range defs {
			if defs[i].OfferedIn(capability) {
				offered = append(offered, specs[i])
			}
		}
		if len(offered) < len(specs) {
			k.catalogs[capability] = tools.NewCatalog(offered)
		}
	}
	return k
}

// Open implements [tools.Kind].
func (k *Kind) Open(_ context.Context, scope tools.Scope) (tools.Instance, error) {
	if scope.Capability == suite.TableTools {
		return nil, nil
	}
	return instance{k, cmp.Or(k.catalogs[scope.Capability], k.catalog), scope.Now}, nil
}

// Close implements [tools.Kind].
func (*Kind) Close() error { return nil }

type instance struct {
	*Kind
	offered *tools.Catalog
	now     time.Time
}

func (in instance) Catalog() *tools.Catalog { return in.offered }

func (in instance) Call(ctx context.Context, name string, args *pyjson.Object) (string, error) {
	tool, err := in.byName[name]()
	if err != nil {
		return "", fmt.Errorf("the tool's definition is damaged: %w", err)
	}
	db := in.databases[tool.def.Database]
	if db == nil {
		return "", tools.Failf("its database, %s, is not installed", tool.def.Database)
	}
	return in.recall(ctx, tool, db, args)
}
