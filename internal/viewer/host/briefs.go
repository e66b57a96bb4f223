package host

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/vakra-cluster/vakra/internal/viewer"
)

// blockRows is enough to compress well, and little to unpack for one row.
const blockRows = 256

// briefs has one for each row. They are kept compressed, since as text they would be most
// of a server's memory. The zero value is empty.
type briefs struct {
	packed [][]byte
	// open is the last block, which is not full: each text after its length.
	open []byte
	rows int
}

func (b *briefs) add(brief viewer.Brief) {
	for _, text := range []string{brief.Answer, brief.Why} {
		b.open = append(binary.AppendUvarint(b.open, uint64(len(text))), text...)
	}
	if b.rows++; b.rows%blockRows == 0 {
		b.packed, b.open = append(b.packed, bytes.Clone(zstd.EncodeTo(nil, b.open))), b.open[:0]
	}
}

func (b *briefs) block(n int) (unpacked []viewer.Brief) {
	data := b.open
	if n < len(b.packed) {
		data, _ = zstd.DecodeTo(nil, b.packed[n]) // it never left memory
	}
	whole, at := string(data), 0
	next := func() string {
		length, width := binary.Uvarint(data[at:])
		at += width + int(length)
		return whole[at-int(length) : at]
	}
	for at < len(data) {
		unpacked = append(unpacked, viewer.Brief{Answer: next(), Why: next()})
	}
	return unpacked
}

func (b *briefs) at(row int) viewer.Brief { return b.block(row / blockRows)[row%blockRows] }

// search returns the rows whose brief holds text, in any case.
func (b *briefs) search(text string) []int {
	text, rows := strings.ToLower(text), []int{}
	for n := range len(b.packed) + 1 {
		for i, brief := range b.block(n) {
			if strings.Contains(strings.ToLower(brief.Answer), text) || strings.Contains(strings.ToLower(brief.Why), text) {
				rows = append(rows, n*blockRows+i)
			}
		}
	}
	return rows
}
