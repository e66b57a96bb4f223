package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var rewriteReference = flag.Bool("rewrite-reference", false, "write "+referencePage+" from the commands")

const referencePage = "../../docs/reference/commands.md"

func TestTheCommandReferenceIsWhatHelpSays(t *testing.T) {
	root := rootCommand()
	var index, body strings.Builder
	var describe func(*cobra.Command)
	describe = func(c *cobra.Command) {
		fmt.Fprintf(&index, "| [`%s`](#%s) | %s |\n", c.CommandPath(), strings.ReplaceAll(c.CommandPath(), " ", "-"), c.Short)
		about := c.Long
		if about == "" {
			about = c.Short + "."
		}
		fmt.Fprintf(&body, "\n## %s\n\n```\n%s\n\n%s\n", c.CommandPath(), c.UseLine(), about)
		if c.HasExample() {
			fmt.Fprintf(&body, "\nExamples:\n%s\n", c.Example)
		}
		if c.HasAvailableFlags() {
			fmt.Fprintf(&body, "\nFlags:\n%s", c.Flags().FlagUsagesWrapped(130))
		}
		body.WriteString("```\n")
		for _, sub := range c.Commands() {
			describe(sub)
		}
	}
	describe(root)
	want := "# Commands\n\nThis is each command's `--help`. `make generate` writes it from the code.\n\n| Command | Does |\n|---|---|\n" + index.String() + body.String()
	if *rewriteReference {
		writeFile(t, referencePage, want)
	}
	if got, err := os.ReadFile(referencePage); err != nil || string(got) != want {
		t.Errorf("%s differs from the commands' help (%v); run make generate", referencePage, err)
	}
}
