package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/text/secret"
)

const (
	exitHole = 75 // EX_TEMPFAIL
	// A shell, or env, ends with these if it cannot run or find a program.
	exitCannotRun, exitNotFound = 126, 127
)

var (
	errCannotStart = errors.New("the command cannot be started")
	// errNotScored wraps an ending that is neither the agent's doing nor its report.
	errNotScored = errors.New("an episode is given back")
)

// Player is a command that is ready to be started. It is safe for concurrent use.
type Player struct {
	argv           []string
	env            map[string]string
	own, inherited variables
	given          *secret.Set
	firstFailure   sync.Once
}

// Prepare refuses a command that cannot be started. withheld names variables that hold a
// provider's address or key; those that are named as secrets need no naming.
func (c *Command) Prepare(ctx context.Context, withheld []string) (*Player, error) {
	p := &Player{env: c.env, own: parseVariables(os.Environ()), given: c.secrets()}
	p.inherited = p.own.inherited(withheld)
	for _, name := range withheld {
		p.given.Setting(name, p.own[name])
	}
	env, err := p.variables(ofEpisode("", "", "", "", "", ""))
	if err == nil {
		for name := range c.env {
			p.given.Setting(name, env[name])
		}
		p.argv, err = c.resolve(ctx, env.list())
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errCannotStart, p.given.Err(err))
	}
	return p, nil
}

func (p *Player) variables(episode variables) (variables, error) {
	env := maps.Clone(p.inherited)
	users, err := expand(p.env, episode, p.own)
	maps.Copy(env, episode)
	maps.Copy(env, users)
	return env, err
}

// play has one process play an episode, and ends the episode or gives it back. Its error
// means that no later process would start either.
func (p *Player) play(ctx context.Context, gateway *client.Client, ep *client.Episode, warn func(string)) error {
	defer ep.Close()
	answer, err := p.run(ctx, gateway, ep)
	if ctx.Err() != nil {
		return nil
	}
	select {
	case <-ep.Done():
		if ep.Over() { // at a limit, which stands. This carries the log
			_, _ = ep.Answer(ctx, "")
		}
		return nil
	default:
	}
	// If the gateway does not get the ending, the episode is given back and played again.
	switch {
	case err == nil:
		_, _ = ep.Answer(ctx, answer)
	case errors.Is(err, errCannotStart):
		return err
	case errors.Is(err, errNotScored):
		warn(err.Error())
	default:
		if !errors.Is(err, client.ErrHole) {
			p.firstFailure.Do(func() { warn("its first failure: " + err.Error()) })
		}
		_, _ = ep.Fail(ctx, err)
	}
	return nil
}

func (p *Player) run(ctx context.Context, gateway *client.Client, ep *client.Episode) (answer string, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		<-ep.Done()
		stop()
	}()
	messages, err := saveMessages(ep.GetMessages())
	if err != nil {
		return "", fmt.Errorf("%w: %w", errCannotStart, err)
	}
	defer os.Remove(messages)
	via, err := startProxy(gateway.HTTP(), ep)
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNotScored, err)
	}
	defer via.close()
	env, _ := p.variables(ofEpisode(via.mcp, via.openAI, via.anthropic, ep.GetToken(), ep.GetModel(), messages)) // Prepare has tried it
	end, err := execute(ctx, p.argv, env.list(), prompt(ep.GetMessages()), messages)
	switch {
	case errors.Is(err, syscall.EAGAIN), errors.Is(err, syscall.ENOMEM), errors.Is(err, syscall.EMFILE):
		return "", fmt.Errorf("%w, since no process could be started: %w; lower --concurrency", errNotScored, err)
	case err != nil:
		return "", fmt.Errorf("%w: %w", errCannotStart, err)
	}
	end.stdout = p.given.InReply(strings.TrimSpace(end.stdout))
	end.stderr = p.given.InError(strings.ReplaceAll(end.stderr, ep.GetToken(), secret.Mark))
	ep.SetLog(end.stderr)
	return end.stdout, blame(end, via)
}

// blame returns nil for a process that answered, and otherwise an error that says whose fault it was.
func blame(end exit, via *proxy) error {
	how, code := end.state.String()+lastLine(end.stderr), end.state.ExitCode()
	switch broken, refused := via.broken.Load(), via.refused.Load(); {
	case broken != nil:
		return fmt.Errorf("%w, since a request did not reach the gateway: %s", errNotScored, *broken)
	case end.flooded:
		return fmt.Errorf("the command wrote more than %d MiB to standard output, which is for the answer alone", maxAnswer>>20)
	case end.torn:
		return fmt.Errorf("%w, since vakra was suspended as the command ended", errNotScored)
	case code == 0 && (refused == nil || via.replied.Load()): // or else its answer is no model's
		return nil
	case killed(end.state):
		return fmt.Errorf("%w, since its process was killed (%s); if memory ran out, lower --concurrency", errNotScored, end.state)
	case code == exitHole:
		return fmt.Errorf("%w: %s", client.ErrHole, how)
	case refused != nil:
		return fmt.Errorf("%w: the gateway refused the command: %s", client.ErrHole, *refused)
	case (code == exitNotFound || code == exitCannotRun) && !via.used.Load():
		return fmt.Errorf("%w: %s; if it is a script, check its #! line too", errCannotStart, how)
	}
	return errors.New(how)
}

// lastLine is where most programs say why they failed.
func lastLine(log string) string {
	log = strings.TrimSpace(log)
	if log == "" {
		return ""
	}
	return fmt.Sprintf(": %.300s", log[strings.LastIndexByte(log, '\n')+1:])
}
