package schema

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
)

func TestNamesLoseTheirPrefixesAndStayDistinct(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db.sqlite")
	conn, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := conn.Exec(`
		CREATE TABLE tbl_Customers (c_custkey INTEGER PRIMARY KEY, c_name, c_acctbal);
		CREATE TABLE staff (id INTEGER PRIMARY KEY, reportsto REFERENCES staff, qty, quantity);
		CREATE TABLE tblorderlines (from_cust_id REFERENCES tbl_Customers, to_cust_id REFERENCES tbl_Customers, e_mail)`); err != nil {
		t.Fatal(err)
	}
	db, err := Open(t.Context(), path, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	customers, staff, lines := db.Table("tbl_Customers"), db.Table("staff"), db.Table("tblorderlines")
	for _, c := range [][2]string{
		{customers.Noun(), "customer"}, {customers.Key.Words, "customer key"}, {customers.Columns[2].Words, "account balance"},
		{staff.Noun(), "staff member"}, {staff.Columns[1].Role(), "supervisor"}, {staff.Columns[2].Words, "qty"},
		{lines.Noun(), "order line"}, {lines.Columns[1].Role(), "destination customer"}, {lines.Columns[2].Words, "e mail"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q; want %q", c[0], c[1])
		}
	}
}
