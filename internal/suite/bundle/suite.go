package bundle

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const (
	suiteFormat = 1
	// maxSuiteManifest is enough to list 250 GB of chunks.
	maxSuiteManifest = 64 << 20
	versionDigits    = 12
)

// A suite's name becomes a folder in the archive, which may not tell letter case apart.
var suiteName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,99}$`)

// CheckSuiteName refuses what cannot be a pushed suite's name.
func CheckSuiteName(name string) error {
	if !suiteName.MatchString(name) {
		return fmt.Errorf("%.120q cannot name a suite; use up to 100 lower-case letters, digits, dots, dashes and underscores, starting with a letter or digit", name)
	}
	return nil
}

// CheckSuiteVersion refuses what [SuiteVersion] cannot have returned.
func CheckSuiteVersion(version string) error {
	if len(version) != versionDigits || strings.Trim(version, "0123456789abcdef") != "" {
		return fmt.Errorf("%.80q is not a suite's version; want the %d hex digits that vakra suite push printed", version, versionDigits)
	}
	return nil
}

// SuiteVersion identifies the content that a suite's manifest lists.
func SuiteVersion(manifest *vakrav1.File) string {
	return chunk.Digest([]byte(strings.Join(manifest.GetChunks(), "")))[:versionDigits]
}

// PackSuite sets the manifest's format and adds it to sources.
func PackSuite(sources *chunk.Sources, manifest *vakrav1.SuiteManifest) (*vakrav1.File, error) {
	manifest.Format = suiteFormat
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(manifest)
	if err != nil {
		return nil, fmt.Errorf("describe the suite: %w", err)
	}
	return sources.AddBytes("the suite's manifest", encoded), nil
}

// ReadSuite reads what [PackSuite] wrote.
func ReadSuite(file *vakrav1.File, fetch Fetch) (*vakrav1.SuiteManifest, error) {
	encoded, err := fetch.all(file, maxSuiteManifest)
	manifest := &vakrav1.SuiteManifest{}
	if err == nil {
		err = proto.Unmarshal(encoded, manifest)
	}
	if err != nil {
		return nil, fmt.Errorf("read the suite's manifest: %w", err)
	}
	if manifest.GetFormat() != suiteFormat {
		return nil, fmt.Errorf("the suite has format %d and this vakra reads %d; upgrade vakra", manifest.GetFormat(), suiteFormat)
	}
	for _, file := range suiteFiles(manifest) {
		if err := chunk.CheckFile(file); err != nil {
			return nil, fmt.Errorf("read the suite's manifest: %w", err)
		}
	}
	return manifest, nil
}

// suiteFiles includes nil for the parts that were not to be had.
func suiteFiles(manifest *vakrav1.SuiteManifest) (files []*vakrav1.File) {
	for _, domain := range manifest.GetDomains() {
		for _, part := range domain.GetParts() {
			files = append(files, part.GetTasks(), part.GetTools())
		}
	}
	for _, database := range manifest.GetDatabases() {
		files = append(files, database.GetFile())
	}
	for _, collection := range manifest.GetCollections() {
		files = append(files, collection.GetFile())
	}
	return files
}

// SuiteChunks lists, each once, the chunks that a suite's manifest needs.
func SuiteChunks(manifest *vakrav1.SuiteManifest) (digests []string) {
	for _, file := range suiteFiles(manifest) {
		digests = append(digests, file.GetChunks()...)
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// Summarize counts the domains and tasks that can be run, and the bytes of the
// suite's files, those with the same content once.
func Summarize(manifest *vakrav1.SuiteManifest) *vakrav1.PushedSuite {
	summary := &vakrav1.PushedSuite{Title: manifest.GetTitle()}
	for _, domain := range manifest.GetDomains() {
		before := summary.GetTasks()
		for _, part := range domain.GetParts() {
			summary.Tasks += int64(part.GetRunnableTasks())
		}
		if summary.GetTasks() > before {
			summary.Domains++
		}
	}
	counted := map[string]bool{}
	for _, file := range suiteFiles(manifest) {
		if content := strings.Join(file.GetChunks(), ""); !counted[content] {
			counted[content], summary.Size = true, summary.GetSize()+file.GetSize()
		}
	}
	return summary
}

// NameTaken is the refusal of other content under the name that old has.
func NameTaken(old *vakrav1.PushedSuite) error {
	return fmt.Errorf("the cluster has other content under the name %s (version %s, pushed on %s); choose another name, or give --replace, which changes no run that has begun",
		old.GetName(), old.GetVersion(), old.GetPushed().AsTime().Format(time.DateOnly))
}
