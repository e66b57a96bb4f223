// A remote agent with no model: it calls the tool that shares most words with the
// question, and answers with what it got. Usage: go run ./examples/go ADDRESS QUEUE
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"log"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/client"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var words, values = regexp.MustCompile(`[a-z]{3,}`), regexp.MustCompile(`\b(\d+|[A-Z]\w+( [A-Z]\w+)*)`)
var handles, columns, reads = regexp.MustCompile(`"handle": "(.*?)"`), regexp.MustCompile(`"name": "(.*?)"`), regexp.MustCompile(`^(retrieve|get_.*s$)`)

func solve(ctx context.Context, ep *client.Episode) (string, error) {
	shared := func(name string) int { // how many of the name's words the question has
		return len(slices.DeleteFunc(words.FindAllString(name, -1), func(w string) bool { return !strings.Contains(strings.ToLower(ep.Query), w) }))
	}
	tools, known := slices.Clone(ep.Tools), map[string]string{"query": ep.Query}
	if ep.Table != "" { // capability 1: read one column. A peek may hold NaN, which is not JSON.
		known["data_label"] = handles.FindStringSubmatch(ep.Table)[1]
		known["key_name"] = slices.MaxFunc(columns.FindAllStringSubmatch(ep.Table, -1), func(a, b []string) int { return shared(a[1]) - shared(b[1]) })[1]
		tools = slices.DeleteFunc(tools, func(t *vakrav1.Tool) bool { return !reads.MatchString(t.Name) })
	}
	tool := slices.MaxFunc(tools, func(a, b *vakrav1.Tool) int { return shared(a.Name) - shared(b.Name) })
	var schema struct{ Required []string }
	_ = json.Unmarshal([]byte(tool.InputSchema), &schema) // with none, nothing is required
	filled := map[string]string{}
	for _, name := range schema.Required { // guess the question's first name or number
		filled[name] = cmp.Or(known[name], values.FindString(ep.Query[min(1, len(ep.Query)):]))
	}
	arguments, _ := json.Marshal(filled)
	seen, err := ep.Call(ctx, tool.Name, string(arguments))
	return seen.GetResponse(), err
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: go run ./examples/go ADDRESS QUEUE")
	}
	gateway, err := client.FromEnv().Dial(os.Args[1])                // VAKRA_TLS_CA and VAKRA_TOKEN
	_, refused := net.Dial("tcp", strings.Split(os.Args[1], "/")[0]) // the client connects only when it is used
	if err := cmp.Or(err, refused); err != nil {
		log.Fatal("cannot connect: ", err)
	}
	if err := gateway.Play(context.Background(), client.Queue{Name: os.Args[2]}, solve); err != nil && !client.Gone(err) {
		log.Fatal(err)
	}
}
