package auth

import (
	"errors"
	"fmt"
	"os"
	"regexp"
)

// fitForSockets leaves room for a file's name within the 104 bytes that macOS gives a
// socket's path, and has no character that a URL or a list of addresses would misread.
var fitForSockets = regexp.MustCompile(`^/[\w/.+-]{0,63}$`)

// SocketDir makes a folder for Unix sockets that no other user can reach. The caller
// removes it. It is not in an output folder, whose path can be too long for a socket,
// and whose disk may hold none.
func SocketDir() (string, error) {
	var failures error
	for _, parent := range []string{os.TempDir(), "/tmp"} {
		if fitForSockets.MatchString(parent) {
			dir, err := os.MkdirTemp(parent, "vakra-") // with mode 0700
			if err == nil {
				return dir, nil
			}
			failures = errors.Join(failures, err)
		}
	}
	return "", fmt.Errorf("make a folder for sockets: %w; point TMPDIR at one that can be written, with a path of under 64 letters", failures)
}
