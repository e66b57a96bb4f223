package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Confirm asks a question, and returns nil only for a yes. An input that ends with
// no answer, as a script's does, is told of --yes.
func Confirm(ctx context.Context, question string, in io.Reader, out io.Writer) error {
	fmt.Fprint(out, question, " [y/N] ")
	lines := make(chan string, 1)
	go func() { // a read cannot be interrupted, so it is left behind
		line, _ := bufio.NewReader(in).ReadString('\n')
		lines <- line
	}()
	var line string
	select {
	case line = <-lines:
	case <-ctx.Done():
	}
	switch answer := strings.ToLower(strings.TrimSpace(line)); {
	case answer == "y" || answer == "yes":
		return nil
	case line == "":
		fmt.Fprintln(out)
		return errors.New("there was no answer, so nothing was done; in a script, give --yes")
	}
	return errors.New("nothing was done")
}
