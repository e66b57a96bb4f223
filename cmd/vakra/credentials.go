package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

func credentialsCommand() *cobra.Command {
	return withVerbs(&cobra.Command{Use: "credentials", Short: "Make a cluster's certificates and tokens"},
		credentialsInitCommand(), tokenCommand(), revokeCommand())
}

func credentialsInitCommand() *cobra.Command {
	var request auth.Request
	command := &cobra.Command{
		Use:   "init DIR",
		Short: "Make an authority, a certificate for each role and for etcd, and an operator's token",
		Long: `Write into DIR an authority (ca.crt, ca.key), a certificate and a key for each role
and for etcd, an operator's token (operator.token) and its digest (tokens.yaml).

No file is ever overwritten. No role needs ca.key: keep it off the cluster.`,
		Example: `  vakra credentials init secrets
  vakra credentials init secrets --host vakra.example.com,10.0.0.5
  vakra credentials init renewed --ca-from secrets`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := request.Check(); err != nil {
				return err
			}
			names, err := auth.Init(args[0], request)
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Wrote into %s: %s\n", args[0], strings.Join(names, " "))
			}
			return work(err)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&request.Hosts, "host", nil, "a `LIST` of names and IP addresses, besides loopback, of etcd, coordinators and gateways; repeatable")
	flags.DurationVar(&request.Validity, "valid-for", auth.DefaultValidity, "how long the roles' certificates last")
	flags.StringVar(&request.Authority, "ca-from", "", "renew: sign with the authority in this `DIR`, and make no token")
	return command
}

func tokenCommand() *cobra.Command {
	var grant auth.Grant
	var operator bool
	command := &cobra.Command{
		Use:   "token TOKENS.yaml",
		Short: "Make an agent's token, or another operator's",
		Long: `Add a token's digest to the file, and print the token, which is kept nowhere.

Running coordinators and gateways accept it once their copy of the file has it.`,
		Example: `  vakra credentials token secrets/tokens.yaml --agent mine --model openai/gpt-6.2-sol > secrets/mine.token
  vakra credentials token secrets/tokens.yaml --operator --name nightly > secrets/nightly.token`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if grant.Role = auth.Agent; operator {
				grant.Role = auth.Operator
			}
			grant.Name = cmp.Or(grant.Name, grant.Agent, string(grant.Role))
			token, err := auth.AddToken(args[0], grant)
			if err == nil {
				_, err = fmt.Fprintln(command.OutOrStdout(), token)
			}
			return work(err)
		},
	}
	flags := command.Flags()
	flags.StringVar(&grant.Agent, "agent", "", "the token plays the episodes of --agent remote:`NAME`")
	flags.StringSliceVar(&grant.Runs, "run", nil, "only in this `RUN`; repeatable (default: in any)")
	flags.StringArrayVar(&grant.Models, "model", nil, "it may call this `PROVIDER/NAME`, which may end in *; repeatable (default: none)")
	flags.BoolVar(&operator, "operator", false, "the token is an operator's")
	flags.StringVar(&grant.Name, "name", "", "the token's `NAME` in the file (default: the agent's)")
	command.MarkFlagsOneRequired("agent", "operator")
	command.MarkFlagsMutuallyExclusive("agent", "operator")
	return command
}

func revokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke TOKENS.yaml NAME",
		Short: "Remove a token from the file",
		Args:  cobra.ExactArgs(2),
		RunE:  func(_ *cobra.Command, args []string) error { return work(auth.RevokeToken(args[0], args[1])) },
	}
}
