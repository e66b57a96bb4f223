// Package viewer is the viewer of a run: plain JavaScript and CSS, embedded in the
// binary, with no build step.
//
// One page has three hosts, which differ in its data source (assets/lib/source.js):
// report.html holds its data, package host serves that of output folders, and package
// live a cluster's.
//
// A page loads nothing from outside. Models, tools and users write its data, so
// the scripts insert all of it as text, and the page's Content-Security-Policy
// allows only its own script and style, and no markup from strings.
//
// The scripts read the summary in the shape of summary.json. What a terminal
// also shows of it, such as the order of the agents, comes ready in the [Head].
package viewer

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/klauspost/compress/gzip"
)

//go:embed assets
var assets embed.FS

// Host is where a page gets its data.
type Host string

// The hosts.
const (
	File   Host = "file"
	Folder Host = "folder"
	Shelf  Host = "shelf" // a folder of output folders
	Live   Host = "live"
)

// Page returns the page of a host that serves its data, and the page's Content-Security-Policy.
func Page(host Host) (page, policy string) {
	before, after, policy := build(host)
	return before + after, policy
}

// Compress returns a value's JSON in gzip.
func Compress(value any) ([]byte, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(w).Encode(value), w.Close())
	return packed.Bytes(), err
}

// build returns the page around its data.
func build(host Host) (before, after, policy string) {
	// The scripts share one module's scope, since a page opened from disk cannot
	// import. Only main.js, the last, runs anything as it loads.
	style, script := asset("css/*.css"), asset("lib/*.js", "views/*.js", "main.js")
	policy = fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
		hashSource(script), hashSource(style))
	if host != File {
		policy += "; connect-src 'self'"
	}
	fill := strings.NewReplacer("{{host}}", string(host), "{{policy}}", policy, "{{style}}", style, "{{script}}", script)
	before, after, _ = strings.Cut(asset("page.html"), "{{data}}")
	return fill.Replace(before), fill.Replace(after), policy
}

// asset joins the embedded files that match, each pattern's in the order of their names.
func asset(patterns ...string) string {
	var text strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(assets, "assets/"+pattern) // the patterns are constants
		for _, name := range names {
			content, _ := assets.ReadFile(name)
			text.Write(content)
		}
	}
	// A browser hashes the text with its line ends normalised, and git may have
	// checked the files out with CRLF.
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
