//go:build !unix

package openfiles

import "math"

func limit() int { return math.MaxInt32 }
