package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// revision is what a checkout does otherwise than commit a44036a, as far as that
// changes a verdict or a format. Upstream has no version number, and its changes
// come on branches in no fixed order, so each is known by a mark in its own source.
type revision struct {
	evaluator suite.Evaluator
	// resetHandles is get_data's further argument.
	resetHandles bool
	// storedResponses means that capability 1 is matched against the responses in
	// gold's file, and not against those of a replay.
	storedResponses bool
	// chainsHandles means that gold without labels passes each table to the next call.
	chainsHandles bool
}

var pythonComment = regexp.MustCompile(`(?m)^[ \t]*#.*$`)

// readRevision takes a missing file as one without its marks.
func readRevision(checkout string) (r revision, err error) {
	for _, change := range []struct {
		found      *bool
		file, mark string
	}{
		{&r.resetHandles, tableServerFile, `\breset_handles\s*:\s*bool\b`},
		{&r.storedResponses, evaluatorFile, `!=\s*["']capability_bi_apis["'][^:]*:\s*inject_mcp_responses\(\s*gt_raw\b`},
		{&r.chainsHandles, replayFile, `\bis_gt\b`},
		{&r.evaluator.LastCallsOnly, evaluatorFile, `\blimit_last_n\s*=`},
		{&r.evaluator.PassK, scorerFile, `\bpass_power_k\b`},
		{&r.evaluator.LongMatchPasses, errorsFile, `\bexactmatch_token_limit\b`},
	} {
		source, err := yamlfile.ReadText(filepath.Join(checkout, change.file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return r, fmt.Errorf("read the checkout: %w; %s", err, checkoutFix)
		}
		*change.found = regexp.MustCompile(change.mark).MatchString(pythonComment.ReplaceAllString(source, ""))
	}
	return r, nil
}
