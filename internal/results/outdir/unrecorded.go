package outdir

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/results"
)

// A folder of the first release, or one that has lost its record, has only its summary
// to say whose files it holds. That cannot show a careful edit, so what is replaced on
// its word is kept.

// earlierExport is as much of a summary as says whose files are in a folder.
type earlierExport struct {
	Agents   []struct{ Folder string }
	Manifest struct{ Run string }
}

// readExport returns the zero value if the folder has no summary that can be read.
func (f *Folder) readExport(ctx context.Context) (earlier earlierExport) {
	if data, err := f.objects.Get(ctx, summaryKey); err != nil || json.Unmarshal(data, &earlier) != nil {
		return earlierExport{}
	}
	return earlier
}

func (e earlierExport) folders() (folders []string) {
	for _, agent := range e.Agents {
		if results.IsFolderName(agent.Folder) { // an edited summary must not steer a deletion elsewhere
			folders = append(folders, agent.Folder)
		}
	}
	return folders
}

// looksExported reports whether a file has a name and a shape that the export gave.
func (f *Folder) looksExported(ctx context.Context, key string, file present, earlier earlierExport) bool {
	named := slices.Contains(results.TopFiles(), key) ||
		results.IsExported(key) && slices.Contains(results.AgentDirs(earlier.folders()), path.Dir(path.Dir(key)))
	if !named || file.digest == owned.NoFile {
		return false
	}
	content, to := io.Pipe()
	defer content.Close()
	go func() { to.CloseWithError(f.objects.Download(ctx, key, to)) }()
	return results.HasShape(key, content)
}

// setAside copies files into a new folder of the state, by way of scratch, and returns its name.
func (f *Folder) setAside(ctx context.Context, keys []string, scratch string) (string, error) {
	dir := stateFolder + "/replaced-" + time.Now().UTC().Format("20060102-150405.000")
	err := inParallel(ctx, keys, func(ctx context.Context, key string) error {
		file, err := os.CreateTemp(scratch, ".aside-")
		if err != nil {
			return err
		}
		if err := errors.Join(f.objects.Download(ctx, key, file), file.Close()); err != nil {
			return err
		}
		return f.objects.MoveIf(ctx, dir+"/"+key, "", file.Name(), contentTypes[filepath.Ext(key)])
	})
	if err != nil {
		return "", fmt.Errorf("keep a copy of the earlier results: %w", err)
	}
	return f.Show(dir), nil
}
