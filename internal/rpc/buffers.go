package rpc

import (
	"math/bits"
	"sync"

	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// gRPC's own pool has no size between 32 KiB and 1 MiB, so each tool list or long response
// in transit would take a megabyte, and clear it. A pool can be set only during init.
func init() {
	pool, err := mem.NewBinaryTieredBufferPool(8, 10, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22)
	if err != nil {
		panic(err)
	}
	experimental.SetDefaultBufferPool(pool)
}

// scratch has buffers of each power of two up to 4 MiB. In one pool, every buffer would grow
// to the longest message, and short ones would keep it in use. gRPC's pool clears what it lends.
var scratch [23]sync.Pool

// Encoded lends use a message's deterministic encoding, which it must not keep.
func Encoded(m proto.Message, use func([]byte)) error {
	options := proto.MarshalOptions{Deterministic: true}
	var room []byte
	if power := bits.Len(uint(options.Size(m))); power < len(scratch) {
		buffer, _ := scratch[power].Get().(*[]byte)
		if buffer == nil {
			buffer = new(make([]byte, 0, 1<<power))
		}
		defer scratch[power].Put(buffer)
		room = *buffer
	}
	options.UseCachedSize = true
	data, err := options.MarshalAppend(room, m)
	if err == nil {
		use(data)
	}
	return err
}
