// Package netns makes a private network of Linux network namespaces, for tests.
// It needs root, iproute2 and iptables.
//
// The bridge is in a namespace of its own, so the host's network and firewall are
// never touched. The namespaces have no names: each lasts as long as a process or
// an open file refers to it, so even a test that is killed leaves none behind.
package netns
