package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/suite/builder"
	"github.com/vakra-cluster/vakra/internal/suite/builder/writer"
)

func suiteBuildCommand() *cobra.Command {
	o := builder.Options{Settings: builder.Defaults}
	var model writer.Model
	command := &cobra.Command{
		Use:   "build --databases DIR [--questions FILE] --out SUITE",
		Short: "Make a suite from your own databases and questions",
		Long: `Make a suite in all four capabilities from SQLite, PostgreSQL, CSV or Parquet, and questions with their SQL.
Without questions it makes all four from the tables alone.

No model takes part unless --writer names one. Every task is proved on the real tools
before it is kept, and SUITE/build.json says what was dropped and why.`,
		Example: `  vakra suite build --databases shop.sqlite --questions questions.csv --out shop-suite
  vakra suite build --databases dev_databases --questions dev.json --hints --variants 2 --seed 7 --out bird-suite`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			build := func() error {
				report, err := builder.Run(command.Context(), o, command.ErrOrStderr())
				if report != nil {
					report.Print(command.OutOrStdout())
				}
				if err == nil {
					fmt.Fprintf(command.OutOrStdout(), "\nWrote the suite, with every drop in its build.json. Try it with: vakra run --suite %s\n", o.Out)
				} else if command.Context().Err() != nil {
					err = fmt.Errorf("%w; nothing was written", runclient.ErrInterrupted)
				}
				return err
			}
			serve := func(use func() error) error { return use() }
			if model.Model != "" {
				model.Seed, model.CacheDir, o.Writer, serve = o.Seed, cacheDir(), &model, model.Serve
			} else if model.Config != "" {
				return errors.New("--config holds the settings of a model; name that with --writer")
			}
			if err := o.Check(); err != nil {
				return err
			}
			return work(serve(build))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Databases, "databases", "", "a `DIR` of SQLite databases or of CSV or Parquet tables, one such file, or a postgres:// URL")
	flags.StringSliceVar(&o.Tables, "tables", nil, "take only these `TABLES`, such as orders,sales.*")
	flags.IntVar(&o.SampleRows, "sample-rows", 0, "keep at most `N` rows of each table, with the rows that they refer to")
	flags.StringArrayVar((*[]string)(&o.Readings), "read-as", nil, "read CSV cells as `[TABLE.COLUMN=]HOW`: text, decimal-point, decimal-comma, day-first or month-first; repeatable")
	flags.StringVar(&o.Questions, "questions", "", "questions with their SQL: a `FILE` in BIRD's or Spider's JSON, or CSV with db_id,question,sql")
	flags.StringVar(&o.Documents, "documents", "", "your own passages for capability 4: a `DIR` with a folder for each database, or one file")
	flags.StringVar(&o.Out, "out", "", "the new folder to write the `SUITE` to")
	flags.BoolVar(&o.Replace, "replace", false, "let --out be an earlier build that was not edited")
	narrowFlags(flags, &o.Capabilities, &o.Domains)
	flags.StringArrayVar(&o.Columns.Keep, "keep-column", nil, "keep `TABLE.COLUMN` although it looks secret; repeatable")
	flags.StringArrayVar(&o.Columns.Drop, "drop-column", nil, "leave `TABLE.COLUMN` out of the suite, as secret columns are; repeatable")
	flags.BoolVar(&o.Hints, "hints", false, "show each question's evidence to the agent, as a hint")
	flags.IntVar(&o.Generate, "generate", o.Generate, "make `N` tasks for each database in capabilities 3 and 4 each, and without --questions in 1 and 2")
	flags.IntVar(&o.Variants, "variants", 0, "ask each question up to `N` more times, about other values")
	flags.BoolVar(&o.VariantsOnly, "variants-only", false, "leave out the questions as they were given")
	flags.IntVar(&o.HoldOut, "hold-out", 0, "split the suite by template: about `PERCENT` of the tasks to test on, and the rest to train on")
	flags.StringSliceVar(&o.HoldOutDomains, "hold-out-domain", nil, "split the suite, with all tasks of this `LIST` of domains among those to test on")
	flags.Int64Var(&o.Seed, "seed", 0, "the same input and `SEED` give the same suite")
	flags.StringVar(&model.Model, "writer", "", "have the model `PROVIDER/NAME` reword questions and descriptions")
	flags.StringVar(&model.Config, "config", "", "the writer's endpoints, in a `FILE` as for a sweep or a gateway")
	flags.IntVar(&o.MaxRows, "max-rows", o.MaxRows, "drop a question whose answer has more than `N` rows")
	flags.DurationVar(&o.QueryTimeout, "query-timeout", o.QueryTimeout, "drop a question whose SQL runs for longer than `TIME`")
	return command
}
