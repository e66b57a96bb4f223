package outdir

import (
	"context"
	"encoding/json"
)

const originKey = stateFolder + "/origin.json"

// Origin is where a run's command found its files. Paths are of one machine, so
// they stay out of the spec and the manifest. They are only hints: a suite is
// known by its digest.
type Origin struct {
	Suite string `json:"suite,omitempty"`
	Data  string `json:"data,omitempty"`
	Split string `json:"split,omitempty"`
	// Endpoints is the sweep file, if it had that section.
	Endpoints string `json:"endpoints,omitempty"`
}

// WriteOrigin reports nothing: without the file, a repair asks for --suite.
func (f *Folder) WriteOrigin(ctx context.Context, from Origin) {
	if data, err := json.Marshal(from); err == nil {
		_ = f.objects.Put(ctx, originKey, append(data, '\n'))
	}
}

// ReadOrigin returns the zero value if the folder has none that can be read.
func ReadOrigin(ctx context.Context, out string) (from Origin) {
	f, err := newFolder(ctx, out, Identity{})
	if err != nil {
		return Origin{}
	}
	if data, err := f.objects.Get(ctx, originKey); err != nil || json.Unmarshal(data, &from) != nil {
		return Origin{}
	}
	return from
}
