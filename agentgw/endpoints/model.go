// Package endpoints says where each model is, and what its limits and prices
// are. It alone reads addresses and keys: from the gateway's config, and from the
// providers' usual variables.
package endpoints

import (
	"crypto/sha256"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// Purpose is what a model is called for, which may decide its address.
type Purpose int

// The purposes.
const (
	Chat Purpose = iota
	Embedding
)

// Model is the settings of one model at one time. It never changes.
type Model struct {
	// Replicas are servers with the same weights. There is at least one.
	Replicas []model.Provider
	// Identity is a digest of their addresses and of the id that they know the model by.
	Identity [sha256.Size]byte
	// Hint names the settings to check if a server refuses them.
	Hint   string
	Limits Limits
	// Price is nil if the config gives none.
	Price *Price
	// Patience, unless zero, replaces the gateway's own for this model.
	Patience time.Duration
}

// Limits hold for a model over all its replicas, runs and gateways. Zero is no limit.
type Limits struct {
	// Concurrency is calls in flight.
	Concurrency       int     `yaml:"concurrency"`
	RequestsPerMinute float64 `yaml:"requests_per_minute"`
	// TokensPerMinute counts input and output.
	TokensPerMinute float64 `yaml:"tokens_per_minute"`
	// Tools is the most that a request may offer.
	Tools int `yaml:"tools"`
}
