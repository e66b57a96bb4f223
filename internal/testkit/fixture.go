// Package testkit finds what some tests need from outside the repository, and
// skips them with a message where it is not there.
//
// With VAKRA_REQUIRE_FIXTURES set, as in CI, anything missing but the checkout
// fails the test instead.
package testkit

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Root returns the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if filepath.Dir(dir) == dir {
			t.Fatal("no go.mod above the test's folder")
		}
		dir = filepath.Dir(dir)
	}
}

// Shared returns a path in the reference data, the folder "shared" beside the
// repository.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	skipIfShort(t)
	path := filepath.Join(Root(t), "..", "shared", filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		missing(t, "needs the reference data in ../shared: "+err.Error())
	}
	return path
}

// Checkout returns the checkout of IBM/vakra that VAKRA_CHECKOUT names.
func Checkout(t testing.TB) string {
	t.Helper()
	skipIfShort(t)
	path := os.Getenv("VAKRA_CHECKOUT")
	if path == "" {
		t.Skip("needs a checkout of IBM/vakra: set VAKRA_CHECKOUT")
	}
	return path
}

// Models returns a path in the folder of real servers and models that VAKRA_MODELS names.
func Models(t testing.TB, parts ...string) string {
	t.Helper()
	skipIfShort(t)
	if os.Getenv("VAKRA_MODELS") == "" {
		missing(t, "needs real models: run make real-models")
	}
	return filepath.Join(os.Getenv("VAKRA_MODELS"), filepath.Join(parts...))
}

// Program returns the path of an outside program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "needs "+name+" on PATH")
	}
	return path
}

// Python returns the Python that VAKRA_PYTHON names, or else python3, if it has the packages.
func Python(t testing.TB, packages ...string) string {
	t.Helper()
	python := Program(t, cmp.Or(os.Getenv("VAKRA_PYTHON"), "python3"))
	// To import a framework takes seconds.
	const find = "import sys, importlib.util; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if exec.Command(python, append([]string{"-c", find}, packages...)...).Run() != nil {
		missing(t, "needs a Python with "+strings.Join(packages, ", ")+": name one in VAKRA_PYTHON")
	}
	return python
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests on real data")
	}
}

func missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("VAKRA_REQUIRE_FIXTURES") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}
