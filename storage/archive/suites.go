package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Named suites are PushedSuite messages, as JSON. Their content is in the chunks.
//
//	suites/<name>/<version>   every version that the name has had
//	suites/<name>/current     a copy of one; unlike the others, it is overwritten
const (
	suitesDir    = "suites"
	currentSuite = "current"
	suiteFormat  = 1
)

var versionName = regexp.MustCompile(`^[0-9a-f]{12}$`)

func suiteKey(name, version string) (string, error) {
	if version == "" {
		version = currentSuite
	}
	for _, part := range []string{name, version} {
		if part == "" || part[0] == '.' || strings.ContainsAny(part, `/\`) {
			return "", fmt.Errorf("%.100q cannot be part of a key of the archive", part)
		}
	}
	return path.Join(suitesDir, name, version), nil
}

// PutSuite sets the record's format, stores it, and makes it its name's current
// version. Of two writers at once the later wins, and both versions are kept.
func (a *Archive) PutSuite(ctx context.Context, suite *vakrav1.PushedSuite) error {
	suite.Format = suiteFormat
	data, err := protojson.MarshalOptions{Multiline: true}.Marshal(suite)
	if err != nil {
		return err
	}
	for _, version := range []string{suite.GetVersion(), currentSuite} {
		key, err := suiteKey(suite.GetName(), version)
		if err == nil {
			err = a.objects.Put(ctx, key, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ErrDamagedSuite marks a record that pushing the suite again would mend.
var ErrDamagedSuite = errors.New("damaged")

// Suite returns a version of a suite, or the current one if version is empty. If
// there is none, the error wraps [fs.ErrNotExist].
func (a *Archive) Suite(ctx context.Context, name, version string) (*vakrav1.PushedSuite, error) {
	key, err := suiteKey(name, version)
	if err != nil {
		return nil, err
	}
	data, err := a.objects.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	suite := &vakrav1.PushedSuite{}
	switch err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, suite); {
	case suite.GetFormat() > suiteFormat:
		return nil, fmt.Errorf("%s has format %d and this vakra reads %d; upgrade vakra", key, suite.GetFormat(), suiteFormat)
	case err != nil || suite.GetFormat() != suiteFormat || suite.GetManifest() == nil:
		return nil, fmt.Errorf("%s in the archive %v is %w; push the suite again with --replace", key, a.objects, ErrDamagedSuite)
	}
	return suite, nil
}

// SuiteNames lists, sorted, the names under which a suite is stored.
func (a *Archive) SuiteNames(ctx context.Context) ([]string, error) {
	entries, err := a.objects.List(ctx, suitesDir, "")
	var names []string
	for _, entry := range entries {
		if name, isFolder := strings.CutSuffix(entry, "/"); isFolder && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	slices.Sort(names) // with their slashes, "a-b" came before "a"
	return names, err
}

// SuiteVersions lists the versions that a name has had. It passes over any other file
// that was put among them.
func (a *Archive) SuiteVersions(ctx context.Context, name string) ([]string, error) {
	current, err := suiteKey(name, "")
	if err != nil {
		return nil, err
	}
	entries, err := a.objects.List(ctx, path.Dir(current), "")
	return slices.DeleteFunc(entries, func(entry string) bool { return !versionName.MatchString(entry) }), err
}

// DeleteSuite removes one version's record or, if version is empty, all of a name's.
// The current one goes last, so a deletion that is cut short is still listed.
func (a *Archive) DeleteSuite(ctx context.Context, name, version string) (err error) {
	var others []string
	if version == "" {
		if others, err = a.SuiteVersions(ctx, name); err != nil {
			return err
		}
	}
	for _, version := range append(others, version) {
		key, err := suiteKey(name, version)
		if err == nil {
			err = a.objects.Delete(ctx, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Suites returns the current version of each suite.
func (a *Archive) Suites(ctx context.Context) ([]*vakrav1.PushedSuite, error) {
	names, err := a.SuiteNames(ctx)
	if err != nil {
		return nil, err
	}
	var suites []*vakrav1.PushedSuite
	for _, name := range names {
		suite, err := a.Suite(ctx, name, "")
		if errors.Is(err, fs.ErrNotExist) {
			continue // its first push was cut short
		} else if err != nil {
			return nil, err
		}
		suites = append(suites, suite)
	}
	return suites, nil
}
