// Package chroma reads a collection's passages from the SQLite file of a local
// Chroma store, without Chroma.
//
// Chroma puts each change in a queue, and then applies it to the collection's
// metadata segment. A store can be left between the two, so the changes that
// the segment has not seen are applied here, as Chroma would on opening it.
//
// Vectors, which are in other files, are not read. Nor is metadata that is a list.
package chroma

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

const (
	selectSegment = `SELECT c.id, s.id, m.seq_id FROM collections c
		JOIN databases d ON d.id = c.database_id AND d.name = 'default_database' AND d.tenant_id = 'default_tenant'
		JOIN segments s ON s.collection = c.id AND s.scope = 'METADATA'
		LEFT JOIN max_seq_id m ON m.segment_id = s.id
		WHERE c.name = ?`
	// It has no ORDER BY, which would sort all the text in SQLite's limited memory.
	selectRecords = `SELECT e.id, e.embedding_id, m.key, m.bool_value, coalesce(m.string_value, m.int_value, m.float_value)
		FROM embeddings e LEFT JOIN embedding_metadata m ON m.id = e.id
		WHERE e.segment_id = ?`
	// A topic is persistent://tenant/namespace/collection.
	selectQueue = `SELECT seq_id, operation, id, metadata FROM embeddings_queue
		WHERE topic LIKE '%/' || ? AND seq_id > ? ORDER BY seq_id`
)

// Read returns a collection of the default database, in the order of insertion.
// A collection that the store lacks has no passages.
func Read(ctx context.Context, path, collection string) ([]suite.Passage, error) {
	file, err := sqlite.OpenLocal(ctx, suite.Database{Path: path})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	db := sqlite.Open(file)
	defer db.Close()
	passages, err := read(ctx, db, collection)
	if err != nil {
		// Not wrapped: package sqlite words a bad statement as a tool's complaint.
		return nil, fmt.Errorf("%s: %s; it is damaged or not a store of Chroma 1, so download it again", path, err.Error())
	}
	return passages, nil
}

func read(ctx context.Context, db *sqlite.DB, name string) ([]suite.Passage, error) {
	var collection, segment string
	var applied int64
	err := db.Each(ctx, sqlite.Query{SQL: selectSegment, TimeLimit: time.Hour}, []any{name}, func(row *sqlite3.Stmt) error {
		collection, segment, applied = row.ColumnText(0), row.ColumnText(1), sequenceNumber(row, 2)
		return nil
	})
	if err != nil || segment == "" {
		return nil, err
	}
	records := newRecords()
	err = db.Each(ctx, sqlite.Query{SQL: selectRecords, TimeLimit: time.Hour}, []any{segment}, func(row *sqlite3.Stmt) error {
		value, _, err := sqlite.Cell(row, 4)
		if row.ColumnType(3) != sqlite3.NULL {
			value = row.ColumnBool(3)
		}
		records.at(row.ColumnText(1), row.ColumnInt64(0)).set(row.ColumnText(2), value)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = db.Each(ctx, sqlite.Query{SQL: selectQueue, TimeLimit: time.Hour}, []any{collection, applied}, func(row *sqlite3.Stmt) error {
		if err := records.apply(row.ColumnInt(1), row.ColumnText(2), row.ColumnText(3)); err != nil {
			return fmt.Errorf("queued change %d: %w", row.ColumnInt64(0), err)
		}
		return nil
	})
	return records.passages(), err
}

// sequenceNumber reads an integer, or the big-endian bytes that older stores have.
func sequenceNumber(row *sqlite3.Stmt, column int) int64 {
	if row.ColumnType(column) == sqlite3.BLOB && len(row.ColumnRawBlob(column)) == 8 {
		return int64(binary.BigEndian.Uint64(row.ColumnRawBlob(column)))
	}
	return row.ColumnInt64(column)
}
