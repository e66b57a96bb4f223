package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/viewer"
)

// maxRows bounds the rows of one request. The list shows fewer at a time.
const maxRows = 200

// Error is a failure with its own HTTP status.
type Error struct {
	Status int
	Text   string
}

func (e *Error) Error() string { return e.Text }

// API answers the page's questions about the folder that find returns for a request.
// All but api/summary name the version that they mean, and get 409 once it is gone.
func API(mux *http.ServeMux, find func(*http.Request) (*Folder, error)) {
	handle := func(name string, answer func(*Folder, *http.Request) (any, error)) {
		mux.Handle("GET /api/"+name, JSON(func(r *http.Request) (any, error) {
			f, err := find(r)
			if err != nil {
				return nil, err
			}
			if name != "summary" && r.FormValue("version") != f.Version() {
				return nil, errReplaced
			}
			return answer(f, r)
		}))
	}
	handle("summary", func(f *Folder, _ *http.Request) (any, error) {
		head := viewer.Head(f.summary, len(f.Ends))
		head["version"], head["written"] = f.Version(), f.files[1].ModTime()
		return head, nil
	})
	handle("index", func(f *Folder, _ *http.Request) (any, error) { return gzipped(f.Index), nil })
	handle("tools", func(f *Folder, _ *http.Request) (any, error) { return gzipped(f.Tools), nil })
	handle("search", func(f *Folder, r *http.Request) (any, error) { return f.briefs.search(r.FormValue("text")), nil })
	handle("episode", func(f *Folder, r *http.Request) (any, error) {
		row, err := f.row(r.FormValue("row"))
		if err != nil {
			return nil, err
		}
		return f.episode(row)
	})
	handle("briefs", func(f *Folder, r *http.Request) (any, error) {
		var briefs []viewer.Brief
		for _, text := range strings.SplitN(r.FormValue("rows"), ",", maxRows) {
			row, err := f.row(text)
			if err != nil {
				return nil, err
			}
			briefs = append(briefs, f.briefs.at(row))
		}
		return briefs, nil
	})
}

func (f *Folder) row(text string) (int, error) {
	row, err := strconv.Atoi(text)
	if err != nil || row < 0 || row >= len(f.Ends) {
		return 0, &Error{http.StatusBadRequest, fmt.Sprintf("%.20q is not one of the %d rows, which count from 0", text, len(f.Ends))}
	}
	return row, nil
}

// gzipped is sent as it is. The page unpacks it, as it does in report.html.
type gzipped []byte

// JSON serves what answer returns, or its error as plain text.
func JSON(answer func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r)
		body, packed := value.(gzipped)
		if err == nil && !packed {
			body, err = json.Marshal(value)
		}
		switch own, ok := errors.AsType[*Error](err); {
		case ok:
			http.Error(w, own.Text, own.Status)
		case errors.Is(err, errReplaced):
			http.Error(w, err.Error(), http.StatusConflict)
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			if w.Header().Set("Content-Type", "application/json"); packed {
				w.Header().Set("Content-Type", "application/gzip")
			}
			_, _ = w.Write(body) // the browser has gone
		}
	})
}

// Site serves the page at / and api under /api/, and nothing else.
func Site(host viewer.Host, api http.Handler) http.Handler {
	page, policy := viewer.Page(host)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, page)
	})
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		// Another site could not read the reply, but could time it, or keep the server busy.
		if from := r.Header.Get("Sec-Fetch-Site"); from == "cross-site" || from == "same-site" {
			http.Error(w, "only the viewer's own page may ask for its data", http.StatusForbidden)
			return
		}
		api.ServeHTTP(w, r)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
		header.Set("Cache-Control", "no-store") // the data holds gold
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}
