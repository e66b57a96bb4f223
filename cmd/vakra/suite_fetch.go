package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/suite/hub/fetch"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
)

func suiteFetchCommand() *cobra.Command {
	var o fetch.Options
	command := &cobra.Command{
		Use:   "fetch",
		Short: "Download VAKRA's dataset, or part of it, from Hugging Face",
		Long: `Download the tasks, databases and documents of VAKRA's dataset that your choice needs.

The same command resumes, and keeps any file that you changed. Gated data needs
HF_TOKEN or "hf auth login"; HF_ENDPOINT names a mirror. The data is ` + upstream.DatasetLicense + `.`,
		Example: `  vakra suite fetch --dry-run
  vakra suite fetch --split train --domain hockey --capability 2,3`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if o.Data == "" || o.Revision == "" {
				return errors.New("--data and --revision cannot be empty")
			}
			if err := o.Check(); err != nil {
				return err
			}
			err := fetch.Run(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr())
			if err != nil && command.Context().Err() != nil {
				return fmt.Errorf("%w; the same command resumes", runclient.ErrInterrupted)
			}
			return work(err)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Data, "data", "data", "the `DIR` to fill")
	flags.StringSliceVar(&o.Splits, "split", []string{upstream.TestSplit}, "test, train or both, as a `LIST`")
	flags.StringSliceVar(&o.Domains, "domain", nil, "only these domains, as a `LIST`")
	flags.IntSliceVar(&o.Capabilities, "capability", nil, "only these capabilities, as a `LIST` such as 2,3")
	flags.StringVar(&o.Revision, "revision", fetch.DefaultRevision, "the dataset's branch, tag or `COMMIT`")
	flags.BoolVar(&o.DryRun, "dry-run", false, "list the files and their sizes, and write nothing")
	return command
}
