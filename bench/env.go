package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
)

// connections is how many requests are under way at once.
const connections = 20

func (s *setup) envCommand() *cobra.Command {
	var rollouts, open int
	var wrong bool
	command := &cobra.Command{
		Use:   "env",
		Short: "Time whole rollouts of gold against vakra env over HTTP, while many are open",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return s.timeEnv(command.Context(), command.OutOrStdout(), rollouts, open, wrong)
		},
	}
	command.Flags().IntVar(&rollouts, "rollouts", 60_000, "how many to play, over all tasks in turn")
	command.Flags().IntVar(&open, "open", 5000, "how many have made their calls and wait to answer, at any time")
	command.Flags().BoolVar(&wrong, "wrong", false, "leave out gold's last call, and give a wrong answer")
	return command
}

// rollout is the bodies of a task's requests.
type rollout struct {
	claim, answer []byte
	calls         [][]byte
}

func (s *setup) rollouts(ctx context.Context, wrong bool) (all []rollout, err error) {
	encode := func(fields map[string]any) []byte {
		body, _ := json.Marshal(fields) // text and numbers
		return body
	}
	for _, capability := range suite.Capabilities {
		w, err := s.workload(capability)
		if errors.Is(err, errNoGold) {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, domain := range w.domains {
			chains, err := w.chains(ctx, domain)
			if err != nil {
				return nil, err
			}
			for i, task := range w.tasks[domain] {
				calls, answer := chains[i], score.GoldText(task.Gold.Answer)
				if wrong {
					calls, answer = calls[:len(calls)-1], "From what the tools returned, the answer is 987654."
				}
				r := rollout{claim: encode(map[string]any{"task": task.ID, "capability": capability, "domain": domain}), answer: encode(map[string]any{"answer": answer})}
				for _, call := range calls {
					r.calls = append(r.calls, encode(map[string]any{"name": call.GetName(), "arguments": call.GetArguments()}))
				}
				all = append(all, r)
			}
		}
	}
	if len(all) == 0 {
		return nil, errNoGold
	}
	return all, nil
}

// trainer plays on one connection. It shares the machine with the server, so it does
// without an http.Client, and parses only what it needs of the replies that it reads.
type trainer struct {
	conn     net.Conn
	replies  *bufio.Reader
	reply    bytes.Buffer
	requests int
}

var episodeURL = regexp.MustCompile(`^"url": ?"([^"]+)"`)

func (t *trainer) post(url string, body []byte) error {
	host, path, _ := strings.Cut(strings.TrimPrefix(url, "http://"), "/")
	if _, err := fmt.Fprintf(t.conn, "POST /%s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", path, host, len(body), body); err != nil {
		return err
	}
	response, err := http.ReadResponse(t.replies, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	t.requests++
	t.reply.Reset()
	if _, err = t.reply.ReadFrom(response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, &t.reply)
	}
	return err
}

// begin opens an episode and makes its calls.
func (t *trainer) begin(base string, r rollout) (url string, err error) {
	if err := t.post(base+"/v1/claim", r.claim); err != nil {
		return "", err
	}
	match := episodeURL.FindSubmatch(t.reply.Bytes()[max(0, bytes.Index(t.reply.Bytes(), []byte(`"url":`))):])
	if match == nil {
		return "", fmt.Errorf("no episode in %.200s", &t.reply)
	}
	url = string(match[1])
	for _, call := range r.calls {
		if err := t.post(url+"/call", call); err != nil {
			return "", err
		}
	}
	return url, nil
}

func (s *setup) timeEnv(ctx context.Context, out io.Writer, total, open int, wrong bool) error {
	s.Training = true
	rollouts, err := s.rollouts(ctx, wrong)
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"env", "--listen", "127.0.0.1:0", "--max-episodes", fmt.Sprint(open + connections)}, s.suiteFlags())
	if len(s.domains) > 0 {
		args = append(args, "--domain", strings.Join(s.domains, ","))
	}
	server, err := s.start(s.vakraCommand(ctx, nil, args...))
	if err != nil {
		return err
	}
	defer server.stop()
	base, err := server.await(`(?m)^(http://\S+)\n`)
	if err != nil {
		return err
	}

	var next, rewarded, requests atomic.Int64
	var trainers errgroup.Group
	start := time.Now()
	for range connections {
		trainers.Go(func() error {
			conn, err := net.Dial("tcp", strings.TrimPrefix(base, "http://"))
			if err != nil {
				return err
			}
			defer conn.Close()
			t := &trainer{conn: conn, replies: bufio.NewReaderSize(conn, 64<<10)}
			var answers []func() error
			for n := int(next.Add(1)); n <= total || len(answers) > 0; n = int(next.Add(1)) {
				if r := rollouts[n%len(rollouts)]; n <= total {
					url, err := t.begin(base, r)
					if err != nil {
						return err
					}
					answers = append(answers, func() error { return t.post(url+"/answer", r.answer) })
				}
				if n > total || len(answers) > open/connections {
					if err := answers[0](); err != nil {
						return err
					}
					if answers = answers[1:]; bytes.Contains(t.reply.Bytes(), []byte(`"reward":1`)) {
						rewarded.Add(1)
					}
				}
			}
			requests.Add(int64(t.requests))
			return nil
		})
	}
	if err := trainers.Wait(); err != nil {
		return server.failed(err)
	}
	took, memory := time.Since(start), server.memory()
	server.stop()
	return printTable(out,
		fmt.Sprintf("rollouts\t%d in %s, of %d tasks, with %.1f requests each", total, brief(took), len(rollouts), float64(requests.Load())/float64(total)),
		fmt.Sprintf("a second\t%.0f", float64(total)/took.Seconds()),
		fmt.Sprintf("rewarded\t%d", rewarded.Load()),
		fmt.Sprintf("the server's CPU\t%s a rollout, with its start", brief(server.cpu()/time.Duration(total))),
		fmt.Sprintf("open at once\t%d", min(total, open/connections*connections)),
		"the server's memory\t"+memory,
	)
}
