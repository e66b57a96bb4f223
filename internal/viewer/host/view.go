package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"sync"

	"github.com/vakra-cluster/vakra/internal/results/download"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/viewer"
)

// DefaultAddress lets one forwarded port serve from one command to the next.
const DefaultAddress = "127.0.0.1:7480"

// slowBytes is a size of episodes.jsonl that takes long enough to need a word.
const slowBytes = 128 << 20

// Options are those of "vakra view".
type Options struct {
	Out string
	// Listen is empty for [DefaultAddress], or any free port if that is taken. The page
	// is then under a key, which keeps the machine's other users out.
	Listen string
	// Insecure allows listening beyond loopback.
	Insecure bool
	// Hosts are further names by which a browser may reach the server.
	Hosts []string
}

// View serves an output folder, or the history of a folder of them, until ctx ends. It writes the page's address to
// results once the page is ready.
func View(ctx context.Context, o Options, results, messages io.Writer) (err error) {
	listener, err := o.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	local, err := download.Open(ctx, o.Out)
	if err != nil {
		return err
	}
	defer local.Close(&err)
	api, kind, open := http.NewServeMux(), viewer.Folder, openRun
	if info, err := os.Stat(o.Out); err == nil && info.IsDir() && !isRun(o.Out) {
		kind, open = viewer.Shelf, openShelf
	}
	what, err := open(ctx, local.Path, api, messages)
	if err != nil {
		return err
	}
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	page := url.URL{Scheme: "http", Host: address.String(), Path: "/"}
	site := OnlyAs(append(o.Hosts, o.Listen), "pass the name to --allow-host", Site(kind, api))
	if o.Listen == "" {
		key := auth.NewKey()
		page.Path, site = "/"+string(key)+"/", under(key, site)
	}
	fmt.Fprintln(results, &page)
	fmt.Fprintf(messages, "Serving the %s of %s; Ctrl-C stops it\n", what, o.Out)
	return Serve(ctx, listener, site, slog.New(slog.DiscardHandler))
}

// openRun reads an output folder, has api answer for it, and says what it holds.
func openRun(ctx context.Context, dir string, api *http.ServeMux, messages io.Writer) (string, error) {
	if files, err := (&Folder{dir: dir}).stat(); err == nil && files[0].Size() > slowBytes {
		fmt.Fprintf(messages, "Reading %d MB of episodes\n", files[0].Size()/1e6)
	}
	latest := &follower{dir: dir}
	folder, err := latest.get(ctx)
	if err != nil {
		return "", err
	}
	API(api, func(*http.Request) (*Folder, error) { return latest.get(ctx) })
	return plain.Count(len(folder.Ends), "episode"), nil
}

// openShelf is openRun for a folder of runs. It names those that cannot be read.
func openShelf(ctx context.Context, dir string, api *http.ServeMux, messages io.Writer) (string, error) {
	s := &shelf{dir: dir}
	all, err := s.history()
	if err != nil {
		return "", err
	} else if len(all.Runs) == 0 {
		return "", fmt.Errorf("%s has no summary.json, and no run in the %d levels below it; give the --out of a run, or a folder of those such as runs/", dir, maxDepth)
	}
	for _, run := range all.Runs {
		if run.Unreadable {
			fmt.Fprintln(messages, plain.Line(fmt.Sprintf("Warning: %s cannot be read: %s", run.Name, run.Missing)))
		}
	}
	s.serve(ctx, api)
	return plain.Count(len(all.Runs), "run"), nil
}

func (o Options) listen() (net.Listener, error) {
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(o.Listen, DefaultAddress))
	if err != nil {
		return nil, fmt.Errorf("--listen: %w; want HOST:PORT", err)
	}
	if !address.IP.IsLoopback() && !o.Insecure {
		return nil, fmt.Errorf("--listen %s is reachable from other machines, and the viewer shows gold to whoever connects; "+
			"listen on 127.0.0.1 and forward the port with ssh -L, or pass --insecure on a network that you trust", o.Listen)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil && o.Listen == "" {
		address.Port = 0
		listener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return listener, nil
}

// follower reads a folder again after an export has replaced its files.
type follower struct {
	dir    string
	mu     sync.Mutex
	folder *Folder
}

func (f *follower) get(ctx context.Context) (_ *Folder, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.folder == nil || f.folder.replaced() {
		defer debug.FreeOSMemory() // an idle server would keep what parsing took for minutes
		if f.folder, err = Read(ctx, f.dir); err != nil {
			f.folder = nil
		}
	}
	return f.folder, err
}
