package rules_test

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

func TestMain(m *testing.M) { testkit.RunSeeded(m) }
