package embedded

import (
	"fmt"
	"os"

	"github.com/vakra-cluster/vakra/executor"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/text/bytesize"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
)

// leastDisk keeps many executors from each having too little for one large domain.
const leastDisk = 10 << 30

// newExecutor makes an executor with its share of what a lone one would have.
func (c *local) newExecutor(role cluster.Config, dir string) (*executor.Executor, error) {
	n := int64(c.cfg.Executors)
	disk := max(chunkstore.DefaultMaxBytes/n, leastDisk)
	if text := os.Getenv("VAKRA_MAX_DISK"); text != "" {
		var err error
		if disk, err = bytesize.Parse(text); err != nil {
			return nil, fmt.Errorf("VAKRA_MAX_DISK: %w", err)
		}
	}
	return executor.New(executor.Config{Config: role, Dir: dir, CacheBytes: executor.DefaultCacheBytes / n, MaxDiskBytes: disk, MCP: c.cfg.MCP})
}
