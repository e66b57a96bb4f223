package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/viewer/host"
)

func viewCommand() *cobra.Command {
	var o host.Options
	command := &cobra.Command{
		Use:   "view OUT",
		Short: "Explore a run's results, or the history of many runs, in a browser",
		Long: `Serve the viewer on a run's output folder, and print its address.

It is the page of report.html with nothing left out: every episode, whole, with the
model's messages. It changes nothing in the folder, and follows a new export of it.
Of a folder in a bucket it shows a copy, made when it starts.

Given a folder of runs, it shows their history: scores against time or a tag such as
step, with a click to each run, and to its comparison with another.`,
		Example: `  vakra view runs/gpt
  vakra view runs/`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("one folder is needed: the --out of a run, or a folder of those such as runs/")
			}
			o.Out = args[0]
			return work(host.View(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr()))
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.Listen, "listen", "", "the `ADDR` to serve on, for every user of the machine (default: "+host.DefaultAddress+" or a free port, under a key)")
	flags.BoolVar(&o.Insecure, "insecure", false, "allow an address beyond loopback; whoever can connect then sees all results and gold")
	flags.StringSliceVar(&o.Hosts, "allow-host", nil, "a further `NAME` by which browsers reach the page, such as a proxy's")
	return command
}
