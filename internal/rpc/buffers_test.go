package rpc

import (
	"bytes"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAShortMessageKeepsNoLongBufferInUse(t *testing.T) {
	said := &vakrav1.Message{}
	m := &vakrav1.CompleteRequest{Messages: []*vakrav1.Message{said}}
	for _, length := range []int{5 << 20, 1 << 20, 1000, 0, 1 << 20} {
		said.Content = strings.Repeat("a", length)
		var got []byte
		var room int
		if err := Encoded(m, func(data []byte) { got, room = bytes.Clone(data), cap(data) }); err != nil {
			t.Fatal(err)
		}
		if want, _ := proto.Marshal(m); !bytes.Equal(got, want) || room > 2*len(want) {
			t.Errorf("got %d bytes in a buffer of %d; want the %d of the encoding, in at most twice that", len(got), room, len(want))
		}
	}
}
