package outdir

import (
	"os"
	"path/filepath"
)

// addressKey is there only while a command plays the folder's run.
const addressKey = stateFolder + "/address"

// Announce lets other commands on this machine reach the embedded coordinator, and
// tells them that the summary may be behind the run.
func (f *Folder) Announce(address string) error {
	if err := os.WriteFile(filepath.Join(f.path, behindKey), nil, 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(f.path, addressKey), []byte(address), 0o600)
}

func (f *Folder) retract() { _ = os.Remove(filepath.Join(f.path, addressKey)) }

// Announced returns the address of the command that has the folder, or "".
func (f *Folder) Announced() string {
	if inBucket(f.Shown) {
		return ""
	}
	address, _ := os.ReadFile(filepath.Join(f.path, addressKey))
	return string(address)
}

// Settled reports whether the summary in a folder on disk shows the run as it stands.
func Settled(out string) bool {
	return !exists(filepath.Join(out, addressKey)) && !exists(filepath.Join(out, behindKey))
}
