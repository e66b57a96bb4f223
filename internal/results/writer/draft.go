package writer

import (
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/viewer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The drafts that may be under way at once, and the bytes of their records.
const maxDrafts, maxDraftBytes = 64, 8 << 20

// draft is the work on an episode that needs no other episode. That is most of an export's,
// so drafts are made on every core, and then taken in order.
type draft struct {
	record *vakrav1.EpisodeRecord
	size   int
	done   chan struct{}

	// episode is nil if the record has no line, and the rest is then unset.
	episode *results.Episode
	line    *[]byte
	shown   viewer.Episode
	excerpt []byte
	err     error
}

func (w *Writer) startDraft(record *vakrav1.EpisodeRecord) *draft {
	d := &draft{record: record, size: proto.Size(record), done: make(chan struct{})}
	go func() {
		defer close(d.done)
		if d.episode = w.run.Describe(record); d.episode == nil {
			return
		}
		// A line repeats each response in its messages, and escapes its quotes.
		d.line, d.shown = lineBuffers.Get(2*d.size+4096), viewer.Show(d.episode, w.run.Paused(d.episode.Agent))
		if *d.line, d.err = d.episode.AppendLine(*d.line); d.err == nil && w.sample != nil {
			d.excerpt, d.err = d.shown.Excerpt()
		}
	}()
	return d
}
