package rpc

import (
	"context"
	"net"
	"strings"
	"sync"

	"google.golang.org/grpc"
)

// Wires are the TCP connections under some gRPC connections. A peer that is frozen
// or cut off sends no reset, and pings take half a minute to find that out. Once it
// is known by other means, cutting the wire fails every call on it as UNAVAILABLE.
// The zero value is ready to use.
type Wires struct {
	mu   sync.Mutex
	open map[*wire]bool
}

type wire struct {
	net.Conn
	dialled string
	owner   *Wires
}

func (w *wire) Close() error {
	w.owner.mu.Lock()
	delete(w.owner.open, w)
	w.owner.mu.Unlock()
	return w.Conn.Close()
}

// Option makes a gRPC connection dial through w.
func (w *Wires) Option() grpc.DialOption {
	return grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
		network, target := "tcp", address
		if path, ok := strings.CutPrefix(address, "unix:"); ok {
			network, target = "unix", strings.TrimPrefix(path, "//")
		}
		conn, err := new(net.Dialer).DialContext(ctx, network, target)
		if err != nil {
			return nil, err
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.open == nil {
			w.open = map[*wire]bool{}
		}
		made := &wire{conn, address, w}
		w.open[made] = true
		return made, nil
	})
}

// Cut closes the wires that were dialled to address, or ended up there.
func (w *Wires) Cut(address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for made := range w.open {
		if made.dialled == address || made.RemoteAddr().String() == address {
			delete(w.open, made)
			_ = made.Conn.Close() // its reader reports the end
		}
	}
}
