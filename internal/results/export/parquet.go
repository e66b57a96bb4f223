package export

import (
	"encoding/json"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/vakra-cluster/vakra/internal/results"
)

// rowGroupBytes bounds memory, since a row group is held until it is whole. It
// goes by size because one episode's responses can outweigh thousands of others.
const rowGroupBytes = 32 << 20

type parquetEncoder struct {
	rows     *parquet.GenericWriter[row]
	manifest results.Manifest
	columns  runColumns
	held     int
}

func newParquet(w io.Writer, summary *results.Summary) *parquetEncoder {
	rows := parquet.NewGenericWriter[row](w,
		parquet.Compression(&parquet.Zstd),
		// These are the forms that every reader takes.
		parquet.DataPageVersion(1), parquet.DefaultEncodingFor(parquet.ByteArray, &parquet.Plain),
		// Bounds are whole values, and those of the file stay in memory until its end.
		parquet.DataPageStatistics(false),
		parquet.SkipPageBounds("query"), parquet.SkipPageBounds("answer"), parquet.SkipPageBounds("gold_answer"),
		parquet.SkipPageBounds("trajectory"), parquet.SkipPageBounds("calls", "list", "element", "arguments"),
		parquet.SkipPageBounds("calls", "list", "element", "response"),
	)
	return &parquetEncoder{rows: rows, manifest: summary.Manifest, columns: newRunColumns(summary)}
}

func (p *parquetEncoder) add(e *results.Episode) (string, error) {
	r := p.columns.row(e)
	if _, err := p.rows.Write([]row{r}); err != nil {
		return "", err
	}
	if p.held += r.size(); p.held < rowGroupBytes {
		return "", nil
	}
	p.held = 0
	return "", p.rows.Flush()
}

func (p *parquetEncoder) finish() ([]string, error) {
	manifest, err := json.Marshal(p.manifest)
	if err != nil {
		return nil, err
	}
	p.rows.SetKeyValueMetadata("vakra.manifest", string(manifest))
	return nil, p.rows.Close()
}
