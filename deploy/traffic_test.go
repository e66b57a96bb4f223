package deploy

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// serve stands in for kube-proxy: connections to a Service's address go to its
// ready pods in turn. All clients have one address, so with affinity they stay with one pod.
func (n *node) serve(name string) {
	var o object
	must(n.t, n.api.call(http.MethodGet, namespace+"/services/"+name, nil, &o))
	s := decode[service](n.t, o.Spec)
	for _, port := range s.Ports {
		listener, err := net.Listen("tcp", fmt.Sprintf("%s:%d", n.address(slices.Index(named, name)), port.Port))
		must(n.t, err)
		n.t.Cleanup(func() { _ = listener.Close() })
		go func() {
			var p *running
			for turn := 0; ; turn++ {
				client, err := listener.Accept()
				if err != nil {
					return
				}
				ready := slices.DeleteFunc(n.taken(), func(p *running) bool {
					return !p.ready.Load() || !selector{MatchLabels: s.Selector}.matches(p.Metadata.Labels)
				})
				if len(ready) == 0 {
					_ = client.Close()
					continue
				}
				if s.SessionAffinity != "ClientIP" || !slices.Contains(ready, p) {
					p = ready[turn%len(ready)]
				}
				go splice(client, fmt.Sprintf("%s:%d", p.ip, p.container().port(port.TargetPort)))
			}
		}()
	}
}

func splice(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client) // either side may leave at any time
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// observe samples the connections that pods have open, and returns a way to list
// them as "from to port". outside names the other servers, by address.
func (n *node) observe(outside map[string]string) func() []string {
	var mu sync.Mutex
	seen := map[string]bool{}
	n.every(func() error {
		dialled, err := n.dialled(outside)
		mu.Lock()
		defer mu.Unlock()
		for _, link := range dialled {
			seen[link] = true
		}
		return err
	})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Sorted(maps.Keys(seen))
	}
}

func (n *node) dialled(outside map[string]string) (found []string, err error) {
	// The table comes first: a pod that it names is then among those taken.
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return nil, err
	}
	owners, hosts := map[string]*running{}, map[string]string{} // by socket, and by address
	for _, name := range services {
		hosts[n.address(slices.Index(named, name))] = name
	}
	for _, name := range members {
		hosts[n.address(slices.Index(named, name))] = "etcd"
	}
	for _, p := range n.taken() {
		hosts[p.ip] = p.component()
		if process := p.process.Load(); process != nil && !process.ended() {
			files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", process.Process.Pid))
			for _, file := range files {
				socket, _ := os.Readlink(file) // it may have been closed
				owners[socket] = p
			}
		}
	}
	for line := range strings.Lines(string(table)) {
		const local, remote, state, inode, established = 1, 2, 3, 9, "01"
		columns := strings.Fields(line)
		p := owners["socket:["+columns[inode]+"]"]
		// A connection that was accepted is on the pod's address, and one that was dialled on 127.0.0.1.
		if p == nil || columns[state] != established || socketAddress(columns[local]).Addr().String() == p.ip {
			continue
		}
		to := socketAddress(columns[remote])
		server, ok := hosts[to.Addr().String()]
		if !ok {
			server = outside[to.String()]
		}
		if server == "" && p.isAgent() && to.Addr().String() == "127.0.0.1" { // its own proxy, within the pod
			continue
		} else if server == "" {
			server = to.Addr().String()
		}
		found = append(found, fmt.Sprint(p.component(), " ", server, " ", to.Port()))
	}
	return found, nil
}

// socketAddress reads the kernel's "0100007F:1F90", as a little-endian machine writes it.
func socketAddress(text string) netip.AddrPort {
	ip, _ := strconv.ParseUint(text[:8], 16, 32)
	port, _ := strconv.ParseUint(text[9:], 16, 16)
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{byte(ip), byte(ip >> 8), byte(ip >> 16), byte(ip >> 24)}), uint16(port))
}
