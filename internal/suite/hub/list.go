package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// maxPage lies far above a page of the Hub's, which has 1,000 entries.
const maxPage = 64 << 20

var (
	commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)
	link     = regexp.MustCompile(`<([^>]*)>([^<]*)`)
	relNext  = regexp.MustCompile(`(?i);\s*rel\s*=\s*"?next\b`)
)

// Snapshot is a dataset's files at one commit.
type Snapshot struct {
	Repo, Commit string
	// Files are by their path in the dataset.
	Files map[string]File
}

// File is one version of a file.
type File struct {
	Size int64

	repo, commit, path string
	// checksum is the content's SHA-256 for a file in LFS, and otherwise its git blob id.
	checksum string
	lfs      bool
}

type treeEntry struct {
	Type, Path, OID string
	Size            int64
	LFS             *struct {
		OID  string
		Size int64
	}
}

// List resolves a branch, tag or commit, and lists the dataset there.
func (c *Client) List(ctx context.Context, repo, revision string) (*Snapshot, error) {
	api := c.endpoint.String() + "/api/datasets/" + repo
	var info struct{ SHA string }
	if _, err := c.getJSON(ctx, repo, "find revision "+revision, api+"/revision/"+url.PathEscape(revision), &info); err != nil {
		return nil, err
	}
	if !commitID.MatchString(info.SHA) {
		return nil, fmt.Errorf("%s named no commit for revision %s of %s; check HF_ENDPOINT", c.endpoint.Host, revision, repo)
	}
	snapshot := &Snapshot{Repo: repo, Commit: info.SHA, Files: map[string]File{}}
	seen := map[string]bool{}
	for page := api + "/tree/" + info.SHA + "?recursive=true&expand=false"; page != ""; {
		if seen[page] {
			return nil, fmt.Errorf("list %s: the pages of %s go in a circle; check HF_ENDPOINT", repo, c.endpoint.Host)
		}
		seen[page] = true
		var entries []treeEntry
		var err error
		if page, err = c.getJSON(ctx, repo, "list "+repo, page, &entries); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			snapshot.add(entry)
		}
	}
	return snapshot, nil
}

func (s *Snapshot) add(entry treeEntry) {
	if entry.Type != "file" {
		return
	}
	file := File{Size: entry.Size, repo: s.Repo, commit: s.Commit, path: entry.Path, checksum: entry.OID}
	if lfs := entry.LFS; lfs != nil {
		file.Size, file.checksum, file.lfs = lfs.Size, lfs.OID, true
	}
	s.Files[entry.Path] = file
}

// getJSON returns the address of the next page, if there is one.
func (c *Client) getJSON(ctx context.Context, repo, what, address string, into any) (next string, err error) {
	err = c.retry(ctx, what, func() (bool, error) {
		return false, c.get(ctx, repo, address, nil, func(response *http.Response, body io.Reader) error {
			data, err := io.ReadAll(io.LimitReader(body, maxPage))
			if err != nil {
				return err
			}
			if err := json.Unmarshal(data, into); err != nil {
				return fmt.Errorf("%s does not answer as the Hub does: %w; check HF_ENDPOINT and any proxy", c.endpoint.Host, err)
			}
			next, err = c.nextPage(response.Request.URL, response.Header.Values("Link"))
			return err
		})
	})
	return next, err
}

// nextPage keeps to the endpoint. A mirror passes on the Hub's own links, which
// its users may not be able to reach.
func (c *Client) nextPage(current *url.URL, links []string) (string, error) {
	for _, match := range link.FindAllStringSubmatch(strings.Join(links, ","), -1) {
		if !relNext.MatchString(match[2]) {
			continue
		}
		next, err := current.Parse(match[1])
		if err != nil {
			return "", fmt.Errorf("read the link to the next page: %w", err)
		}
		if !c.isHub(next) {
			next = &url.URL{Scheme: c.endpoint.Scheme, Host: c.endpoint.Host, Path: current.Path, RawQuery: next.RawQuery}
		}
		return next.String(), nil
	}
	return "", nil
}
