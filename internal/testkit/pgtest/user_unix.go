//go:build unix

package pgtest

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const nobody = 65534

// ordinaryUser says who runs the server, and from which folder of programs. PostgreSQL wants
// a user without privileges, so root hands dir to nobody. A conda environment in root's home
// is closed to that user, who then gets a copy of what the server needs.
func ordinaryUser(bin, dir string) (string, *syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return bin, nil, nil
	}
	user := &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if err := os.Chown(dir, nobody, nobody); err != nil {
		return "", nil, err
	}
	probe := exec.Command(filepath.Join(bin, "postgres"), "--version")
	if probe.SysProcAttr = user; !errors.Is(probe.Run(), fs.ErrPermission) {
		return bin, user, nil
	}
	prefix := filepath.Dir(bin)
	for _, pattern := range []string{"bin/postgres", "bin/initdb", "lib/*.so*", "share/*.*", "share/extension/plpgsql*", "share/timezonesets/*", "share/tsearch_data/*"} {
		names, _ := fs.Glob(os.DirFS(prefix), pattern) // the patterns are well formed
		for _, name := range names {
			if err := clone(filepath.Join(prefix, name), filepath.Join(dir, name)); err != nil {
				return "", nil, err
			}
		}
	}
	return filepath.Join(dir, "bin"), user, nil
}

// clone makes a hard link where it can, since the libraries are large. It skips a folder.
func clone(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if info, err := os.Stat(from); err != nil || info.IsDir() || os.Link(from, to) == nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o755)
}
