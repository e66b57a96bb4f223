package csvfile

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// read gives a file's kinds and rows on one line, or its error.
func read(t *testing.T, content string, readings ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	table := Table("t", path, readings)
	err := table.Survey(t.Context())
	var said []string
	for _, c := range table.Columns {
		said, err = append(said, c.Name+":"+string(c.Kind)), errors.Join(err, c.Problem)
	}
	if err == nil {
		err = table.Read(t.Context(), table.Columns, math.MaxInt, func(row []any) error {
			said = append(said, strings.TrimPrefix(fmt.Sprintf("%#v", row), "[]interface {}"))
			return nil
		})
	}
	if err != nil {
		return strings.TrimPrefix(err.Error(), filepath.Dir(path))
	}
	return strings.ReplaceAll(strings.Join(said, " "), "interface {}(nil)", "nil")
}

func TestASpreadsheetsFileIsReadAsACleanOne(t *testing.T) {
	const clean = "id,name,price,sold\n1,Café,1234.5,2024-01-31\n2,\"Nut, big\",-3,2024-02-01\n"
	const want = `id:number name:text price:number sold:date {1, "Café", 1234.5, "2024-01-31"} {2, "Nut, big", -3, "2024-02-01"}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":        clean,
		"UTF-16":       wide,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(clean, "\n", "\r"),
		"German":       "id;name;price;sold\n1;Café;1.234,50 €;31.01.2024\n2;Nut, big;-3,00 €;01.02.2024\n",
		"French":       "sep=;\nid;name;price;sold\n1;Café;1\u00a0234,5;31/01/2024 00:00\n2;Nut, big;−3;01/02/2024 00:00\n",
		"American":     "id\tname\tprice\tsold\n1.0\tCafe\u0301\t$1,234.50\t1/31/2024\n2.0\t Nut, big \t($3.00)\t2/1/2024",
		"month names":  "id|name|price|sold\n1|Café|1.2345E+03|31-Jan-2024\n2|Nut, big|3-|February 1, 2024\n",
		"a report": "Sales \"2024\",,,,,\n# by: me\n,,,,,\n,id,name,price,sold,\n,1,Café,1234.5,2024/01/31,\n,,,,,\n,id,name,price,sold,\n" +
			",2,\"Nut, big\",-3,2024/02/01,\n,Total,,1231.5,,\n,,,,,\n",
	} {
		if got := read(t, content); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestCellsKeepTheirMeaning(t *testing.T) {
	for _, tc := range [][]string{
		{"a\n007\n12\n", `a:text {"007"} {"12"}`},
		{"a\n9007199254740993\n99999999999999999999\n", `a:number {9007199254740993} {"99999999999999999999"}`},
		{"a,zip\n+4915112345,10001\n", `a:text zip:text {"+4915112345", "10001"}`},
		{"a,b\nNA,n/a\n\"\",1\nNULL,#DIV/0!\n", `a:text b:number {"NA", nil} {nil, 1} {nil, nil}`},
		{"a\nTRUE\nfalse\n", `a:boolean {1} {0}`},
		{"a\n2024-01-01T01:30:00.250+02:00\n2024-01-02 1:05 PM\n2024-01-03\n", `a:datetime {"2023-12-31 23:30:00.25"} {"2024-01-02 13:05:00"} {"2024-01-03 00:00:00"}`},
		{"a\n$1\n€2\n", `a:text {"$1"} {"€2"}`},
		{"a,2024\n1.234,1\n", `a:number 2024:number {1.234, 1}`},
		{"a;b\n1.234;0,5\n", `a:number b:number {1234, 0.5}`},
		{"a,b\n01/02/2024,13/02/2024\n", `a:date b:date {"2024-02-01", "2024-02-13"}`},
		{"a,b\nShell,1\nBP,2\nTotal,4\n", `a:text b:number {"Shell", 1} {"BP", 2} {"Total", 4}`},
		{",a,b\n0,x,y\n", `row:number a:text b:text {0, "x", "y"}`},
		{"a,b\n", `a:text b:text`},
		{"a\n01/02/2024\n", `a:date {"2024-01-02"}`, "month-first"},
		{"a;b\n1,234;5\n", `a:number b:text {1.234, "5"}`, "T.A=decimal-comma", "t.b=text"},
	} {
		if got := read(t, tc[0], tc[2:]...); got != tc[1] {
			t.Errorf("%q gives %s; want %s", tc[0], got, tc[1])
		}
	}
}

func TestWhatIsInDoubtIsRefusedWithItsPlace(t *testing.T) {
	for content, want := range map[string]string{
		"a\n01/01/2024\n01/02/2024\n":             `t.csv:3: "01/02/2024" in the column a can be read in two ways, and nothing in the file says which; give --read-as 't.a=day-first' or`,
		"a;b\r\n1.234;x\r\n":                      `t.csv:2: "1.234" in the column a can be read in two ways`,
		"sep=;\na;b\n1.234;x\n":                   `t.csv:3: "1.234" in the column a can be read in two ways`,
		"a,b\n\"1,234\",x\n":                      "t.a=decimal-comma",
		"a\n1/31/24\n":                            "t.csv:2: \"1/31/24\" in the column a does not say its century",
		"a\n1.5\n2\nabout 3\n":                    `t.csv:4: "about 3" in the column a is not a number`,
		"order_date\n45306\n":                     "day numbers",
		"1,Ann\n2,Bo\n":                           "t.csv:1: column 1 has a number or a date where its name should be",
		"a,b\n1,x\n2,y,z\n3,x\n":                  "t.csv:3: the row has 3 cells, and the header on line 1 names 2",
		"a,b\n1,x\n2\n":                           "t.csv:3: the row has 1 cell",
		"a,,c\n1,2,3\n":                           "t.csv:2: column 2 has a value, and no name",
		"a,A\n1,2\n":                              "t.csv:1: column 2 has the name of an earlier one",
		"a,b\n1,\"x\n2,y\n":                       "t.csv:2: a double quote",
		"a,b\n1,x\n2,caf\xe9s\n":                  "t.csv:3: byte 0xE9 is not UTF-8",
		"a,b\n1,\"" + strings.Repeat("x", 17<<20): "over the limit of 16 MiB",
		"\n,,\n":                                  "t.csv is empty",
	} {
		if got := read(t, content); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %.200s; want %s", content, got, want)
		}
	}
}

func FuzzWhatIsSurveyedCanBeRead(f *testing.F) {
	f.Add("Title\nid;p;d\n1;(1.234,5 €);31 Jan 2024 1:05 PM\nTotal;2;\n")
	f.Add("sep=,\n,a,b\n0,-1e3,2024-01-01T00:00+02\n")
	f.Fuzz(func(t *testing.T, content string) {
		if got := read(t, content); strings.Contains(got, "the file changed") && !strings.Contains(content, "changed") {
			t.Errorf("the two passes disagree: %s", got)
		}
	})
}
