package rpc

import (
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/machine/scratch"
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

// encodings keeps no buffer over maxKeptEncoding. gRPC's pool would clear what it lends.
var encodings scratch.Pool

const maxKeptEncoding = 4 << 20

// Encoded lends use a message's deterministic encoding, which it must not keep.
func Encoded(m proto.Message, use func([]byte)) error {
	options := proto.MarshalOptions{Deterministic: true}
	var room []byte
	if size := options.Size(m); size < maxKeptEncoding {
		buffer := encodings.Get(size)
		defer encodings.Put(buffer)
		room = *buffer
	}
	options.UseCachedSize = true
	data, err := options.MarshalAppend(room, m)
	if err == nil {
		use(data)
	}
	return err
}
