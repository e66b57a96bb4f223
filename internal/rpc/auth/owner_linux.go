package auth

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"
)

// These are the structures of sock_diag(7), which package unix does not have.
type (
	socketID struct {
		Port, PeerPort [2]byte
		IP, PeerIP     [16]byte
		Interface      uint32
		Cookie         uint64
	}
	socketQuery struct {
		unix.NlMsghdr
		Family, Protocol, _, _ uint8
		States                 uint32
		ID                     socketID
	}
	socketReply struct {
		unix.NlMsghdr
		_           [4]byte
		ID          socketID
		_           [3]uint32
		User, Inode uint32
	}
)

// socketUser asks the kernel who has the IPv4 socket at an address that is connected to
// peer. /proc/net/tcp says the same, but only by listing every socket of the machine.
func socketUser(at, peer netip.AddrPort) (user int, known bool) {
	query := socketQuery{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), ID: socketID{Cookie: ^uint64(0)}}
	query.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(query)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	binary.BigEndian.PutUint16(query.ID.Port[:], at.Port())
	binary.BigEndian.PutUint16(query.ID.PeerPort[:], peer.Port())
	copy(query.ID.IP[:], at.Addr().Unmap().AsSlice())
	copy(query.ID.PeerIP[:], peer.Addr().Unmap().AsSlice())
	message, _ := binary.Append(nil, binary.NativeEndian, query) // its size is fixed

	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0, false
	}
	defer unix.Close(kernel)
	if _, err := unix.Write(kernel, message); err != nil {
		return 0, false
	}
	var reply socketReply
	data := make([]byte, 512)
	n, err := unix.Read(kernel, data) // the kernel has answered by the time that Write returns
	if err == nil {
		_, err = binary.Decode(data[:n], binary.NativeEndian, &reply)
	}
	// A socket that has been closed has no inode, and would pass for root's.
	return int(reply.User), err == nil && reply.Type == unix.SOCK_DIAG_BY_FAMILY && reply.Inode != 0
}
