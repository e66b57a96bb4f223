package viewer

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzip"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/version"
)

// Each part of report.html's data is a line that begins so, and holds gzip in base64.
const partStart, partEnd = `<script type="text/plain" id="data-%s">`, "</script>\n"

// WriteReport writes a self-contained page of the output folder dir, whose other files are whole.
func WriteReport(w io.Writer, dir string, summary *results.Summary, sample *Sample) error {
	tools, err := sample.catalog.Tools(dir)
	if err != nil {
		return err
	}
	stamp, err := stampOf(dir, sample.lines)
	if err != nil {
		return err
	}
	kept, keptTools, entries := sample.choose(), fitTools(tools), Head(summary, sample.index.rows)
	entries["left_out"], entries["tools_left_out"], entries["stamp"] = sample.index.rows-len(kept), len(tools)-len(keptTools), stamp
	// Marshal escapes <, > and &, so no text can end the element that holds it.
	head, headErr := json.Marshal(entries)
	index, indexErr := sample.index.Compress()
	briefs, briefsErr := sample.briefs.close()
	episodes, episodesErr := sample.pack(kept)
	definitions, toolsErr := Compress(keptTools)
	if err := errors.Join(headErr, indexErr, briefsErr, episodesErr, toolsErr); err != nil {
		return fmt.Errorf("encode the viewer's data: %w", err)
	}
	before, after, _ := build(File)
	out := bufio.NewWriter(w) // which keeps any error for Flush
	fmt.Fprintf(out, `%s<script type="application/json" id="data-head">%s`+partEnd, before, head)
	for _, part := range []struct {
		name string
		data []byte
	}{{"index", index}, {"briefs", briefs}, {"episodes", episodes}, {"tools", definitions}} {
		fmt.Fprintf(out, partStart, part.name)
		text := base64.NewEncoder(base64.StdEncoding, out)
		_, _ = text.Write(part.data)
		_ = text.Close()
		fmt.Fprint(out, partEnd)
	}
	fmt.Fprint(out, strings.TrimPrefix(after, "\n"))
	return out.Flush()
}

// stampOf stands for all that the page's data is made of: this build, and the bytes of the
// folder's files. The hash has had those of episodes.jsonl.
func stampOf(dir string, hash *xxhash.Digest) (string, error) {
	fmt.Fprint(hash, version.String())
	err := errors.Join(copyFile(hash, dir, results.SummaryFile), copyFile(hash, dir, results.ToolsFile))
	return fmt.Sprintf("%016x", hash.Sum64()), err
}

// copyFile takes a missing file for an empty one.
func copyFile(to io.Writer, dir, name string) error {
	file, err := os.Open(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = io.CopyBuffer(to, struct{ io.Reader }{file}, make([]byte, 256<<10)) // a file would copy in smaller pieces
	return errors.Join(err, file.Close())
}

// Listing is what a host needs of all episodes, as report.html has it ready.
type Listing struct {
	// Index and Tools are JSON in gzip.
	Index, Tools []byte
	// Ends has the offset after each line of episodes.jsonl.
	Ends []int64
}

// ReadListing takes a listing from the report.html of the output folder dir, and gives each
// row's brief to add. That is many times as fast as parsing the episodes. It fails unless the
// page was made of the files that are there now, and has all their tools.
func ReadListing(dir string, add func(Brief)) (*Listing, error) {
	var (
		ends     lineEnds
		stamp    string
		stampErr error
	)
	stamped := make(chan struct{})
	go func() {
		defer close(stamped)
		hash := xxhash.New()
		if stampErr = copyFile(io.MultiWriter(hash, &ends), dir, results.EpisodesFile); stampErr == nil {
			stamp, stampErr = stampOf(dir, hash)
		}
	}()
	page, err := readReport(filepath.Join(dir, results.ViewerFile))
	var briefs int
	if err == nil {
		briefs, err = eachBrief(page.parts["briefs"], add)
	}
	<-stamped
	if err = errors.Join(err, stampErr); err != nil {
		return nil, err
	}
	if page.Stamp != stamp || page.ToolsLeftOut > 0 || briefs != len(ends.offsets) || page.parts["index"] == nil || page.parts["tools"] == nil {
		return nil, errors.New(results.ViewerFile + " does not list these results")
	}
	return &Listing{Index: page.parts["index"], Tools: page.parts["tools"], Ends: ends.offsets}, nil
}

type report struct {
	Stamp        string `json:"stamp"`
	ToolsLeftOut int    `json:"tools_left_out"`
	parts        map[string][]byte
}

func readReport(path string) (page report, _ error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return page, err
	}
	within := func(start string) []byte {
		_, rest, _ := bytes.Cut(text, []byte("\n"+start))
		content, _, _ := bytes.Cut(rest, []byte(partEnd))
		return content
	}
	if err := json.Unmarshal(within(`<script type="application/json" id="data-head">`), &page); err != nil {
		return page, err
	}
	page.parts = map[string][]byte{}
	for _, name := range []string{"index", "briefs", "tools"} {
		if page.parts[name], err = base64.StdEncoding.AppendDecode(nil, within(fmt.Sprintf(partStart, name))); err != nil {
			return page, err
		}
	}
	return page, nil
}

func eachBrief(packed []byte, add func(Brief)) (n int, _ error) {
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return 0, err
	}
	list := json.NewDecoder(text)
	for _, err = list.Token(); err == nil && list.More(); n++ {
		var brief Brief
		err = list.Decode(&brief)
		add(brief)
	}
	return n, err
}

// lineEnds notes the offset after each line that is written to it.
type lineEnds struct {
	offsets []int64
	written int64
}

func (l *lineEnds) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if l.written += int64(len(line)); line[len(line)-1] == '\n' {
			l.offsets = append(l.offsets, l.written)
		}
	}
	return len(text), nil
}
