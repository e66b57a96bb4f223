package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

func (p *Plan) addShard(ctx context.Context, src suite.Source, d *domain, display *console.Display) (err error) {
	shard := &vakrav1.Shard{Domain: d.name, Tasks: d.refs(), McpServers: d.tools.Servers}
	files := bundle.Files{Databases: map[string]*vakrav1.File{}, Collections: map[string]*vakrav1.File{}}
	for name, database := range d.databases {
		if pushed, ok := src.(*bundle.Source); ok {
			p.databases[name], err = pushed.DatabaseFile(name)
		} else if p.databases[name] == nil {
			p.databases[name], err = p.addDatabase(ctx, database, display)
		}
		if err != nil {
			return err
		}
		files.Databases[name] = p.databases[name]
		shard.Bytes += p.databases[name].GetSize()
	}
	for _, retriever := range d.tools.Retrievers {
		if files.Collections[retriever.Collection], err = p.addCollection(src, retriever.Collection); err != nil {
			return err
		}
		size := files.Collections[retriever.Collection].GetSize()
		if shard.Bytes += size; size == 0 {
			shard.EmptyRetrievers = append(shard.EmptyRetrievers, retriever.Name)
		}
	}
	if shard.Digest, err = bundle.Pack(&p.Sources, d.name, &d.tools, d.tasks, files); err != nil {
		return err
	}
	if shard.CapabilityDigests, err = d.capabilityDigests(files); err != nil {
		return err
	}
	p.Spec.Shards = append(p.Spec.Shards, shard)
	return nil
}

// capabilityDigests packs each capability as if no other were selected, and keeps only the digests.
func (d *domain) capabilityDigests(all bundle.Files) (digests map[int32]string, err error) {
	only := func(files map[string]*vakrav1.File, names []string) map[string]*vakrav1.File {
		files = maps.Clone(files)
		maps.DeleteFunc(files, func(name string, _ *vakrav1.File) bool { return !slices.Contains(names, name) })
		return files
	}
	digests = map[int32]string{}
	for capability, tools := range d.toolsIn {
		tasks := slices.DeleteFunc(slices.Clone(d.tasks), func(task suite.Task) bool { return task.Capability != capability })
		files := bundle.Files{Databases: only(all.Databases, tools.Databases()), Collections: only(all.Collections, tools.Collections())}
		if digests[int32(capability)], err = bundle.Pack(&chunk.Sources{}, d.name, tools, tasks, files); err != nil {
			return nil, err
		}
	}
	return digests, nil
}

// addCollection gives a collection that the user does not have as an empty file.
func (p *Plan) addCollection(src suite.Source, name string) (*vakrav1.File, error) {
	if p.collections[name] == nil {
		file, err := p.cutCollection(src, name)
		if err != nil && !errors.Is(err, suite.ErrUnavailable) {
			return nil, err
		}
		p.collections[name], p.noDocuments = cmp.Or(file, &vakrav1.File{}), cmp.Or(p.noDocuments, err)
	}
	return p.collections[name], nil
}

func (p *Plan) cutCollection(src suite.Source, name string) (*vakrav1.File, error) {
	if pushed, ok := src.(*bundle.Source); ok {
		return pushed.CollectionFile(name)
	}
	passages, err := src.Documents(name)
	if err != nil {
		return nil, err
	}
	return p.Sources.AddBytes("the documents of "+name, suite.EncodePassages(passages)), nil
}
