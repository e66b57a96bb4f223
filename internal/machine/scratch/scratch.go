// Package scratch lends byte buffers by size. In one pool, every buffer would grow to the
// longest use, and short uses would keep it alive.
package scratch

import (
	"math/bits"
	"sync"
)

// Pool has buffers of each power of two. It does not clear them. The zero value is empty.
type Pool [bits.UintSize]sync.Pool

// Get returns an empty buffer with room for size bytes.
func (p *Pool) Get(size int) *[]byte {
	class := bits.Len(uint(size))
	if buffer, ok := p[class].Get().(*[]byte); ok {
		return buffer
	}
	return new(make([]byte, 0, 1<<class))
}

// Put takes back a buffer from Get, which may have grown.
func (p *Pool) Put(buffer *[]byte) {
	*buffer = (*buffer)[:0]
	p[bits.Len(uint(cap(*buffer)))-1].Put(buffer)
}
