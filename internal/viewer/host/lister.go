package host

import "github.com/vakra-cluster/vakra/internal/viewer"

// Lister gathers what a [Folder] keeps of each episode. The zero value is empty.
type Lister struct {
	index   viewer.Index
	catalog viewer.Catalog
	briefs  briefs
	ends    []int64
}

// Add takes the episode of the next line of episodes.jsonl, and the offset after that line.
func (l *Lister) Add(e *viewer.Episode, end int64) {
	l.index.Add(e)
	l.catalog.Add(e)
	l.briefs.add(e.Brief())
	l.ends = append(l.ends, end)
}

// Folder is [Read] for a folder whose every episode has been added.
func (l *Lister) Folder(dir string) (*Folder, error) {
	f, err := open(dir)
	if err != nil {
		return nil, err
	}
	return f, l.fill(f)
}

func (l *Lister) fill(f *Folder) error {
	f.briefs, f.Ends = l.briefs, l.ends
	tools, err := l.catalog.Tools(f.dir)
	if err == nil {
		f.Tools, err = viewer.Compress(tools)
	}
	if err == nil {
		f.Index, err = l.index.Compress()
	}
	return err
}
