package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// process is a program that is being measured, with all that it starts.
type process struct {
	cmd     *exec.Cmd
	log     string // the file with its output
	started time.Time
	exited  chan struct{}
	err     error

	mu sync.Mutex
	// resident is the peak in bytes, and own that without mapped files, which the kernel can take back.
	resident, own int64
}

// vakraCommand has a cache of its own, which later commands of this measurement find warm.
func (s *setup) vakraCommand(ctx context.Context, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.vakra, args...)
	cmd.Env = append(append(os.Environ(), "VAKRA_CACHE_DIR="+filepath.Join(s.dir, "cache"), "VAKRA_CLUSTER="), env...)
	return cmd
}

// peerCommand is a line of the user's, for the shell.
func peerCommand(line string, env ...string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = append(os.Environ(), env...)
	return cmd
}

func (s *setup) start(cmd *exec.Cmd) (*process, error) {
	log, err := os.CreateTemp(s.dir, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if cmd.Stderr = log; cmd.Stdout == nil {
		cmd.Stdout = log
	}
	p := &process{cmd: cmd, log: log.Name(), started: time.Now(), exited: make(chan struct{})}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	go func() {
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-tick:
				p.sample()
			case <-p.exited:
				return
			}
		}
	}()
	return p, nil
}

var memoryLine = regexp.MustCompile(`(?s)VmHWM:\s+(\d+) kB.*RssAnon:\s+(\d+) kB`)

// tree returns a process and its descendants. It finds none of those but on Linux.
func tree(pid int) []int {
	all := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is valid
	for _, list := range lists {
		children, _ := os.ReadFile(list) // its thread may have ended
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			all = append(all, tree(child)...)
		}
	}
	return all
}

func (p *process) sample() {
	var resident, own int64
	for _, pid := range tree(p.cmd.Process.Pid) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // gone, or not Linux
		if match := memoryLine.FindSubmatch(status); match != nil {
			peak, _ := strconv.ParseInt(string(match[1]), 10, 64)
			now, _ := strconv.ParseInt(string(match[2]), 10, 64)
			resident, own = resident+peak<<10, own+now<<10
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.resident, p.own = max(p.resident, resident), max(p.own, own)
}

func (p *process) memory() string {
	p.sample()
	p.mu.Lock()
	defer p.mu.Unlock()
	return fmt.Sprintf("%d MB, or %d MB with mapped files", p.own/1e6, p.resident/1e6)
}

// cpu is known once the process has exited. It includes the children that it waited for.
func (p *process) cpu() time.Duration {
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}

// cpuSoFar is that of the threads that are running, on Linux.
func (p *process) cpuSoFar() (sum time.Duration) {
	for _, pid := range tree(p.cmd.Process.Pid) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is valid
		for _, thread := range threads {
			var ran time.Duration
			stat, _ := os.ReadFile(thread)       // it may have ended,
			_, _ = fmt.Sscan(string(stat), &ran) // and then counts for nothing
			sum += ran
		}
	}
	return sum
}

func (p *process) wait() error {
	if <-p.exited; p.err != nil {
		return p.failed(p.err)
	}
	return nil
}

// failed adds the end of the process's output to err.
func (p *process) failed(err error) error {
	output, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s: %w\n%s", strings.Join(p.cmd.Args, " "), err, output[max(0, len(output)-2000):])
}

// await returns the first group of pattern once the output has it.
func (p *process) await(pattern string) (string, error) {
	for re := regexp.MustCompile(pattern); ; {
		output, _ := os.ReadFile(p.log)
		if match := re.FindSubmatch(output); match != nil {
			return string(match[1]), nil
		}
		select {
		case <-p.exited:
			return "", p.failed(fmt.Errorf("it ended before it printed %q", pattern))
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// signal reaches the descendants too, since a shell passes none on.
func (p *process) signal(signal os.Signal) {
	select {
	case <-p.exited: // its id may be another's by now
		return
	default:
	}
	for _, pid := range tree(p.cmd.Process.Pid) {
		if found, err := os.FindProcess(pid); err == nil {
			_ = found.Signal(signal) // it may have ended
		}
	}
}

func (p *process) stop() {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(10 * time.Second):
		p.signal(os.Kill)
		<-p.exited
	}
}
