package convert_test

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/postgres"
	"github.com/vakra-cluster/vakra/internal/testkit/pgtest"
)

// Every secret here has "hush" in it, as the server's password has.
const shop = `
CREATE TYPE mood AS ENUM ('calm', 'wild');
CREATE DOMAIN cents AS numeric(8, 2);
CREATE TABLE kinds (id bigint PRIMARY KEY, zip char(8), note text, price cents, huge numeric, ratio real, cash money, open boolean, day date,
	seen timestamptz, span interval, mood mood, tags text[], doc jsonb, photo bytea);
INSERT INTO kinds VALUES (9007199254740993, '007', '', 12, 99999999999999999999, 0.1, 1234.5, true, '2024-01-31', '2024-01-31 12:00:00.25+02', '90 min', 'wild', '{a,NULL}', '{"a":1}', '\x89'),
	(1, NULL, NULL, 9.5, 1, 'NaN', NULL, false, 'infinity', NULL, NULL, NULL, '{}', NULL, NULL);
CREATE TABLE users (id int PRIMARY KEY, "Full ""Name""" text, password_hash text, h text, hint text GENERATED ALWAYS AS (left(password_hash, 6)) STORED);
INSERT INTO users VALUES (1, 'Ann', 'hush-1', '$2b$12$hush5678901234567890123');
CREATE TABLE api_keys (key text PRIMARY KEY);
CREATE TABLE calls (id int, made_with text REFERENCES api_keys);
INSERT INTO api_keys VALUES ('hush-k'); INSERT INTO calls VALUES (1, 'hush-k');
CREATE SCHEMA sales;
CREATE TABLE sales.users (id bytea PRIMARY KEY);
CREATE TABLE sales.orders (year int, serial int, buyer int REFERENCES public.users, PRIMARY KEY (year, serial)) PARTITION BY LIST (year);
CREATE TABLE sales.orders_old PARTITION OF sales.orders FOR VALUES IN (2023);
CREATE TABLE sales.orders_new PARTITION OF sales.orders DEFAULT;
CREATE TABLE sales.lines (s int, y int, user_id int, FOREIGN KEY (y, s) REFERENCES sales.orders);
INSERT INTO sales.users VALUES ('\x00ff'); INSERT INTO sales.orders VALUES (2024, 1, 1), (2023, 1, NULL); INSERT INTO sales.lines VALUES (1, 2024, 1);
CREATE VIEW names AS SELECT id AS user_id FROM users;
CREATE VIEW logins AS SELECT password_hash AS p FROM users;
CREATE VIEW nested AS SELECT p FROM logins;
CREATE SEQUENCE counter; CREATE VIEW writes AS SELECT nextval('counter');
CREATE ROLE reader LOGIN PASSWORD 'a/b'; GRANT SELECT (id, zip) ON kinds TO reader;
ALTER DATABASE shop SET DateStyle = German; ALTER DATABASE shop SET TIME ZONE 5`

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	url := server.Database(t, "shop", shop)
	t.Run("types and keys come along, and no secret", func(t *testing.T) {
		c := run(t, url, convert.Options{})
		c.holds("kinds", map[string]string{
			"id": "1 9007199254740993", "zip": "NULL '007'", "note": "NULL ''", "price": "9.5 12.0", "huge": "'1' '99999999999999999999'", "ratio": "NULL 0.1",
			"cash": "NULL 1234.5", "open": "0 1", "day": "NULL '2024-01-31'", "seen": "NULL '2024-01-31 10:00:00.25'", "span": "NULL '01:30:00'", "mood": "NULL 'wild'",
			"tags": `'[]' '["a",null]'`, "doc": `NULL '{"a": 1}'`,
		})
		c.gives("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1", "calls kinds lines orders sales_users users")
		c.gives("SELECT * FROM users, sales_users", "1 Ann 00ff")
		c.gives("PRAGMA foreign_key_check", "")
		c.shows("orders: 2 rows, key year + serial\n", "buyer refers to users.id\n", "y + s refers to orders.year + serial\n", "user_id refers to users.id (inferred)",
			"photo is left out", "only if --tables names them: logins, names")
		if strings.Contains(c.bytes()+c.shown, "hush") {
			t.Error("a secret was written")
		}
	})
	t.Run("tables and views are chosen", func(t *testing.T) {
		c := run(t, url, convert.Options{Tables: []string{"sales.*", "names", "calls"}})
		c.gives("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1", "calls lines names orders users")
		c.gives("SELECT * FROM calls", "1")
	})
	t.Run("a user gets what was granted", func(t *testing.T) {
		run(t, "postgresql://reader:a%2Fb@"+server.Address+"/shop", convert.Options{}).shows("    id integer, zip text\n", "may not read public.api_keys")
	})
	t.Run("every table is of one moment", func(t *testing.T) {
		db := must(postgres.Open(t.Context(), server.Database(t, "busy", "CREATE TABLE a (n int); INSERT INTO a VALUES (1)")))
		defer db.Close()
		tables, _, _ := db.Tables(t.Context())
		server.Exec(t, "busy", "INSERT INTO a VALUES (2)")
		rows, err := 0, tables[0].Survey(t.Context())
		if err == nil {
			err = tables[0].Read(t.Context(), tables[0].Columns, 9, func([]any) error { rows++; return nil })
		}
		if rows != 1 || err != nil {
			t.Errorf("read %d rows, %v; want the one that was there at first", rows, err)
		}
	})
	t.Run("errors say why, without the password", func(t *testing.T) {
		large := server.Database(t, "large", "CREATE TABLE a (n int); UPDATE pg_class SET reltuples = 1e9 WHERE relname = 'a'")
		for _, tc := range [][]string{
			{url, "read-only transaction", "writes"},
			{url, "reads users.password_hash", "nested"},
			{url, `"orders"`, "ordres"},
			{large, "over the limit of 50,000,000 rows"},
			{server.URL("absent"), "does not exist"},
			{strings.Replace(url, "7Qx2", "wrong", 1), "password authentication failed"},
			{url + "&pasword=hush-misplaced", "pasword"},
			{url + "&connect_timeout=hush", "not a URL that can be used"},
			{strings.Replace(url, "pgtest-", "pg@", 1), "percent-encoded"},
			{strings.Replace(url, "pgtest-", "%zz", 1), "percent-encoded"},
			{strings.Replace(url, "postgres:", "mysql:", 1), "the only address"},
			{"host=127.0.0.1 password=hush", "the only address"},
		} {
			if _, err := try(t, tc[0], convert.Options{Tables: tc[2:]}); err == nil || !strings.Contains(err.Error(), tc[1]) || strings.Contains(err.Error(), "hush") {
				t.Errorf("got %v; want %s", err, tc[1])
			}
		}
	})
}
