package main

import (
	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/agentgw"
	"github.com/vakra-cluster/vakra/internal/text/bytesize"
	"github.com/vakra-cluster/vakra/storage/replycache"
	"github.com/vakra-cluster/vakra/storage/vectorcache"
)

func cacheFlags(flags *pflag.FlagSet, cfg *agentgw.Config) {
	flags.Var(bytesize.NewFlag(&cfg.MaxReplyBytes, replycache.DefaultMaxBytes), "max-replies", "the `SIZE` of the replies kept in --dir; the oldest make way")
	flags.Var(bytesize.NewFlag(&cfg.MaxVectorBytes, vectorcache.DefaultMaxBytes), "max-vectors", "the `SIZE` of the vectors kept in --dir; the oldest make way")
}
