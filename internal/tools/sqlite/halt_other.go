//go:build !unix

package sqlite

import "errors"

func protect([]byte, bool) error { return errors.ErrUnsupported }
