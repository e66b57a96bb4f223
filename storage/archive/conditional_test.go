package archive_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/vakra-cluster/vakra/storage/archive"
)

// The store here always shows the expected version, so only the condition can refuse.
func TestAWriteCarriesItsCondition(t *testing.T) {
	for name, tc := range map[string]struct {
		version string
		status  int
		sent    []string
		err     error
	}{
		"a rival replaces the object": {"v1", http.StatusPreconditionFailed, []string{`"v1"`}, archive.ErrChanged},
		"a rival creates it":          {"", http.StatusPreconditionFailed, []string{"*"}, archive.ErrChanged},
		"the store has no conditions": {"v1", http.StatusNotImplemented, []string{`"v1"`, ""}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var sent []string
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("ETag", `"`+tc.version+`"`)
				w.Header().Set("Last-Modified", "Mon, 02 Jan 2006 15:04:05 GMT")
				switch condition := r.Header.Get("If-Match") + r.Header.Get("If-None-Match"); {
				case r.Method == http.MethodGet:
					fmt.Fprint(w, "<ListBucketResult/>")
				case r.Method == http.MethodHead && tc.version == "":
					w.WriteHeader(http.StatusNotFound)
				case r.Method == http.MethodPut:
					if sent = append(sent, condition); condition != "" {
						w.WriteHeader(tc.status)
					}
				}
			}))
			defer server.Close()
			for variable, value := range map[string]string{"AWS_ENDPOINT_URL_S3": server.URL, "AWS_REGION": "here", "AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret"} {
				t.Setenv(variable, value)
			}
			err := must(archive.Locate(t.Context(), "s3://bucket")).PutIf(t.Context(), "lease", tc.version, []byte("mine"))
			if !errors.Is(err, tc.err) || !slices.Equal(sent, tc.sent) {
				t.Errorf("PutIf = %v, with the conditions %q; want %v and %q", err, sent, tc.err, tc.sent)
			}
		})
	}
}
