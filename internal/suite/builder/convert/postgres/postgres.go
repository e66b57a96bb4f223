// Package postgres reads the tables of a PostgreSQL database, all in one read-only
// transaction, so that they are of one moment. No error holds the URL or its password.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// errURL quotes nothing, since pgx cannot find the password in a URL that it cannot parse.
var errURL = errors.New("--databases is not a URL that can be used; write postgres://HOST:PORT/DATABASE?user=NAME, check the files and options that it names, " +
	"and give the password in PGPASSWORD, or in the URL with such characters as @ / ? # % percent-encoded")

func parse(url string) (*pgx.ConnConfig, error) {
	// A password with a bare @ or / would be taken for a host or a database, and shown as one.
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errURL
	}
	config, err := pgx.ParseConfig(url)
	if err != nil || config.Database == "" || strings.Contains(config.Database, "=") {
		return nil, errURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 15*time.Second)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // a pooler may not keep prepared statements
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "vakra suite build")
	return config, nil
}

// Name is that of the URL's database.
func Name(url string) (string, error) {
	config, err := parse(url)
	if err != nil {
		return "", err
	}
	return config.Database, nil
}

// begin fixes how values are written, and the order of rows that have no key, whatever the
// server's defaults are. It waits only a while behind a change of the schema.
const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL TIME ZONE 0; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3;
SET LOCAL bytea_output = hex; SET LOCAL synchronize_seqscans = off; SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL lock_timeout = '30s'`

// Database is an open snapshot.
type Database struct {
	conn    *pgx.Conn
	secrets secret.Set
}

// Open connects. It takes what the URL lacks from the PG variables and ~/.pgpass, as psql does.
func Open(ctx context.Context, url string) (*Database, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	d := &Database{}
	d.secrets.Key(config.Password)
	for name, value := range config.RuntimeParams { // the server quotes a setting that it refuses
		if name != "client_encoding" {
			d.secrets.Setting(name, value)
		}
	}
	if d.conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return nil, d.secrets.Err(fmt.Errorf("%w; check the URL, and the password in it or in PGPASSWORD", err))
	}
	if _, err := d.conn.Exec(ctx, begin); err != nil {
		return nil, errors.Join(d.secrets.Err(err), d.Close())
	}
	return d, nil
}

// Close ends the transaction.
func (d *Database) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return d.conn.Close(ctx)
}

// each gives a statement's rows as text, and nil for NULL.
func (d *Database) each(ctx context.Context, sql string, use func(cells [][]byte) error) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	rows := d.conn.PgConn().ExecParams(ctx, sql, nil, nil, nil, nil)
	for rows.NextRow() {
		if err := use(rows.Values()); err != nil {
			abandon() // or closing would read the rest
			_, _ = rows.Close()
			return err
		}
	}
	_, err := rows.Close()
	return d.secrets.Err(err)
}

func (d *Database) texts(ctx context.Context, sql string) (rows [][]string, _ error) {
	err := d.each(ctx, sql, func(cells [][]byte) error {
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = string(cell)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}
