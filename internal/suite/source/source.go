// Package source opens whatever --suite points at.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
)

// Location says where a suite is.
type Location struct {
	// Suite is a native suite or a VAKRA checkout. Empty means the built-in suite.
	Suite string
	// Data is VAKRA's dataset. Split chooses one of its splits, or a part of a native suite.
	Data, Split string
	// Training makes train the default split, in a suite that has splits.
	Training bool
}

// PushedPrefix begins a Suite that is no folder, but one that a cluster holds.
const PushedPrefix = "cluster:"

// Pushed splits a Suite of the form cluster:NAME or cluster:NAME@VERSION.
func (l Location) Pushed() (name, version string, ok bool) {
	rest, ok := strings.CutPrefix(l.Suite, PushedPrefix)
	name, version, _ = strings.Cut(rest, "@")
	return name, version, ok
}

// Open finds out which kind of suite it is, and opens it. It reads only files.
// Of a native suite with parts it opens one.
func (l Location) Open() (suite.Source, error) {
	if l.Training {
		return l.open(native.Train)
	}
	return l.open(native.Test)
}

// OpenWhole is [Location.Open], but opens both parts of a native suite unless Split names one.
func (l Location) OpenWhole() (suite.Source, error) { return l.open("") }

func (l Location) open(part string) (suite.Source, error) {
	if _, _, pushed := l.Pushed(); pushed {
		return nil, fmt.Errorf("--suite: %s names a pushed suite, which only vakra run and vakra score can use; give the suite's folder", l.Suite)
	}
	if l.Suite != "" {
		if info, err := os.Stat(l.Suite); err != nil {
			return nil, fmt.Errorf("--suite: %w; give a native suite's folder or a checkout of IBM/vakra", err)
		} else if !info.IsDir() {
			return nil, fmt.Errorf("--suite: %s is a file; give the suite's folder", l.Suite)
		}
	}
	isNative := l.Suite == "" || native.IsSuite(l.Suite)
	switch {
	case isNative && l.Data != "":
		return nil, errors.New("--data names VAKRA's dataset, so it needs --suite to name a checkout of IBM/vakra")
	case l.Suite == "" && l.Split != "":
		return nil, errors.New("--split needs --suite to name a checkout of IBM/vakra, or a suite that was built with --hold-out")
	case l.Suite == "":
		return builtin.Open()
	case isNative:
		src, err := native.Open(l.Suite)
		if err == nil && (l.Split != "" || part != "" && src.IsSplit()) {
			src, err = src.Part(cmp.Or(l.Split, part))
		}
		return src, err
	case upstream.IsCheckout(l.Suite):
		if l.Training && l.Split == "" && upstream.HasTraining(l.Suite, l.Data) {
			l.Split = "train"
		}
		return upstream.Open(l.Suite, l.Data, l.Split)
	}
	return nil, fmt.Errorf("--suite: %s has neither suite.yaml nor VAKRA's environment folder; "+
		"give the top of a checkout of IBM/vakra (its dataset goes in --data), or start a suite with: vakra suite init DIR", l.Suite)
}
