package netns

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// Host is a namespace with one address in a /24.
type Host struct {
	IP   string
	file *os.File
}

// Network is hosts on a bridge. Its methods are not safe for concurrent use; its
// hosts' are.
type Network struct {
	// Hub holds the bridge.
	Hub   *Host
	hosts []*Host
}

// New makes a network whose hub has an address.
func New(ip string) (*Network, error) {
	n := &Network{}
	var err error
	if n.Hub, err = n.newHost(ip); err == nil {
		// Left alone, a bridge takes the lowest address of its ports as they come.
		err = n.Hub.ip("link add name hub address 02:00:00:00:00:01 type bridge", "address add "+ip+"/24 dev hub", "link set dev hub up")
	}
	if err != nil {
		n.Close()
		return nil, err
	}
	return n, nil
}

// Add connects one more host.
func (n *Network) Add(ip string) (*Host, error) {
	h, err := n.newHost(ip)
	if err != nil {
		return nil, err
	}
	port := fmt.Sprint("port", len(n.hosts))
	err = n.Hub.ip(
		fmt.Sprintf("link add name %s type veth peer name eth0 netns /proc/%d/fd/%d", port, os.Getpid(), h.file.Fd()),
		"link set dev "+port+" master hub up")
	return h, errors.Join(err, h.ip("address add "+ip+"/24 dev eth0", "link set dev eth0 up"))
}

// Close lets each namespace go with its last process.
func (n *Network) Close() {
	for _, h := range n.hosts {
		_ = h.file.Close() // nothing was written
	}
}

const threadNamespace = "/proc/thread-self/ns/net"

func (n *Network) newHost(ip string) (*Host, error) {
	h := &Host{IP: ip}
	err := visit(func() error { return unix.Unshare(unix.CLONE_NEWNET) }, func() (err error) {
		h.file, err = os.Open(threadNamespace)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("make a network namespace, which needs root: %w", err)
	}
	n.hosts = append(n.hosts, h)
	return h, h.ip("link set dev lo up")
}

// Do calls f in the namespace. Sockets that f opens and processes that it starts
// stay there; goroutines do not. On a nil host it only calls f.
func (h *Host) Do(f func() error) error {
	if h == nil {
		return f()
	}
	return visit(func() error { return unix.Setns(int(h.file.Fd()), unix.CLONE_NEWNET) }, f)
}

// visit calls f between enter and the thread's return to its own namespace.
func visit(enter, f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	home, err := os.Open(threadNamespace)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := enter(); err != nil {
		return err
	}
	defer func() {
		if err := unix.Setns(int(home.Fd()), unix.CLONE_NEWNET); err != nil {
			panic(err) // any goroutine could run on this thread next
		}
	}()
	return f()
}

// Cut drops all packets between two groups of hosts, until heal is called. They
// are dropped on arrival, so that no sender gets an error. Cuts may overlap.
func Cut(these, those []*Host) (heal func() error, err error) {
	apply := func(verb string) error { return errors.Join(drop(verb, these, those), drop(verb, those, these)) }
	return func() error { return apply("--delete") }, apply("--append")
}

func drop(verb string, at, from []*Host) error {
	var sources []string
	for _, h := range from {
		sources = append(sources, h.IP)
	}
	for _, h := range at {
		if err := h.run(exec.Command("iptables", "--wait", verb, "INPUT", "--source", strings.Join(sources, ","), "--jump", "DROP")); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) ip(commands ...string) error {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	return h.run(cmd)
}

func (h *Host) run(cmd *exec.Cmd) error {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	// Not h.Do, which would take a nil host for the machine itself.
	err := visit(func() error { return unix.Setns(int(h.file.Fd()), unix.CLONE_NEWNET) }, cmd.Run)
	if err != nil {
		return fmt.Errorf("%v at %s: %w: %s", cmd, h.IP, err, &output)
	}
	return nil
}
