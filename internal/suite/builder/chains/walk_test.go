package chains

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// The split goes by these links, to keep held-out tasks out of training dialogs.
func TestADialogKeepsTheLinksOfItsEarlierTurns(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "orchard.sqlite")
	script, err := os.ReadFile("../testdata/orchard.sql")
	check(err)
	conn, err := sqlite3.Open(path)
	check(err)
	check(conn.Exec(string(script)))
	check(conn.Close())
	db, err := schema.Open(t.Context(), path, time.Minute)
	check(err)
	defer db.Close()

	w := NewWalker(t.Context(), db, nil, rand.New(rand.NewPCG(1, 1)))
	for range 100 {
		if c, ok := w.Walk(t.Context(), []Source{API, API}, 1); ok {
			if len(c.Earlier) != 1 || len(c.Links) != 1 || c.Earlier[0].Query == nil || english.Text(c.Earlier[0].Rows[0][0]) != c.History[0].Answer {
				t.Errorf("the history %v has the links %v, before %v", c.History, c.Earlier, c.Links)
			}
			return
		}
	}
	t.Fatal("no dialog was found")
}
