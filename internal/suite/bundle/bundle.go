// Package bundle is the form in which a domain travels: a manifest, and the
// chunks that it lists. [Pack] makes one on the user's side and [Open] reads it
// on an executor. A whole suite that is pushed under a name has a manifest too,
// which [OpenSuite] reads as a source of such domains.
//
// Packing the same content gives the same digest on any machine.
package bundle

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const format = 1

// Files are a domain's large parts, by name.
type Files struct {
	Databases, Collections map[string]*vakrav1.File
}

// Pack adds a domain's tools, tasks and manifest to sources and returns the
// domain's digest. The caller has cut the files, which domains can share.
func Pack(sources *chunk.Sources, name string, toolset *suite.Toolset, tasks []suite.Task, files Files) (string, error) {
	manifest := &vakrav1.DomainManifest{Format: format, Name: name}
	if err := checkToolset(toolset); err != nil {
		return "", fmt.Errorf("domain %s: %w", name, err)
	}
	tools, err := json.Marshal(toolset)
	if err != nil {
		return "", err
	}
	manifest.Tools = sources.AddBytes("the tools of "+name, tools)

	var all bytes.Buffer
	encoder := json.NewEncoder(&all)
	for i := range tasks {
		if err := checkTask(&tasks[i]); err != nil {
			return "", fmt.Errorf("task %s of %s: %w", tasks[i].ID, name, err)
		}
		start := all.Len()
		if err := encoder.Encode(&tasks[i]); err != nil {
			return "", err
		}
		manifest.TaskIndex = append(manifest.TaskIndex, &vakrav1.TaskLocation{
			Capability: int32(tasks[i].Capability), Id: tasks[i].ID,
			Offset: int64(start), Length: int64(all.Len() - start),
		})
	}
	manifest.Tasks = sources.AddBytes("the tasks of "+name, all.Bytes())

	for _, database := range slices.Sorted(maps.Keys(files.Databases)) {
		manifest.Databases = append(manifest.Databases, &vakrav1.Database{Name: database, File: files.Databases[database]})
	}
	for _, collection := range slices.Sorted(maps.Keys(files.Collections)) {
		manifest.Collections = append(manifest.Collections, &vakrav1.Collection{Name: collection, File: files.Collections[collection]})
	}
	if err := checkLimits(manifest); err != nil {
		return "", err
	}
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(manifest)
	if err != nil {
		return "", fmt.Errorf("describe domain %s: %w", name, err)
	}
	return sources.AddWhole("the manifest of "+name, encoded), nil
}

// ParseManifest decodes the chunk that a domain's digest names.
func ParseManifest(data []byte) (*vakrav1.DomainManifest, error) {
	manifest := &vakrav1.DomainManifest{}
	if err := proto.Unmarshal(data, manifest); err != nil {
		return nil, fmt.Errorf("decode a domain's manifest: %w", err)
	}
	if manifest.GetFormat() != format {
		return nil, fmt.Errorf("domain %s has format %d and this vakra reads %d; upgrade the cluster",
			manifest.GetName(), manifest.GetFormat(), format)
	}
	if err := checkLimits(manifest); err != nil {
		return nil, err
	}
	return manifest, nil
}

// Chunks lists the chunks that a manifest needs.
func Chunks(manifest *vakrav1.DomainManifest) []string {
	digests := slices.Concat(manifest.GetTools().GetChunks(), manifest.GetTasks().GetChunks())
	for _, database := range manifest.GetDatabases() {
		digests = append(digests, database.GetFile().GetChunks()...)
	}
	for _, collection := range manifest.GetCollections() {
		digests = append(digests, collection.GetFile().GetChunks()...)
	}
	return digests
}

// File is readable content.
type File = sqlite.File

// Domain is an opened bundle. It is safe for concurrent use.
type Domain struct {
	Tools                  suite.Toolset
	Databases, Collections map[string]File

	tasks File
	index map[taskKey]*vakrav1.TaskLocation
}

type taskKey struct {
	capability int32
	id         string
}

// Open reads a domain's tools. Tasks are read one at a time, when asked for.
func Open(manifest *vakrav1.DomainManifest, open func(*vakrav1.File) (File, error)) (*Domain, error) {
	d := &Domain{Databases: map[string]File{}, Collections: map[string]File{}, index: map[taskKey]*vakrav1.TaskLocation{}}
	tools, err := open(manifest.GetTools())
	if err == nil {
		err = decode(tools, 0, tools.Size(), &d.Tools)
	}
	if err == nil {
		err = checkToolset(&d.Tools)
	}
	if err != nil {
		return nil, fmt.Errorf("read the tools of %s: %w", manifest.GetName(), err)
	}
	if d.tasks, err = open(manifest.GetTasks()); err != nil {
		return nil, fmt.Errorf("open the tasks of %s: %w", manifest.GetName(), err)
	}
	for _, location := range manifest.GetTaskIndex() {
		d.index[taskKey{location.GetCapability(), location.GetId()}] = location
	}
	for _, database := range manifest.GetDatabases() {
		if d.Databases[database.GetName()], err = open(database.GetFile()); err != nil {
			return nil, fmt.Errorf("open database %s: %w", database.GetName(), err)
		}
	}
	for _, collection := range manifest.GetCollections() {
		if d.Collections[collection.GetName()], err = open(collection.GetFile()); err != nil {
			return nil, fmt.Errorf("open collection %s: %w", collection.GetName(), err)
		}
	}
	return d, nil
}

// Task reads one task.
func (d *Domain) Task(capability int32, id string) (*suite.Task, error) {
	location := d.index[taskKey{capability, id}]
	if location == nil {
		return nil, fmt.Errorf("the domain has no task %s in capability %d", id, capability)
	}
	task := &suite.Task{}
	err := decode(d.tasks, location.GetOffset(), location.GetLength(), task)
	if err == nil {
		err = checkTask(task)
	}
	if err != nil {
		return nil, fmt.Errorf("read task %s: %w", id, err)
	}
	return task, nil
}

// TaskBytes is the size of a task as it is stored.
func (d *Domain) TaskBytes(capability int32, id string) int {
	return int(d.index[taskKey{capability, id}].GetLength())
}

// decode refuses fields it does not know: an executor older than its client
// would otherwise play a task without, say, its policy, and score it.
func decode(file File, offset, length int64, into any) error {
	decoder := json.NewDecoder(io.NewSectionReader(file, offset, length))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
