// Package cli is what the day-to-day commands do. It calls the API through the SDK as the person who
// signed in, and takes handles and names where the API takes IDs.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"
)

// Terminal is where a command asks and answers. Results go to Out, and all else to Err.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// JSON has results written for programs.
	JSON bool

	lines *bufio.Reader
}

// print writes a result: value for programs, or what text writes for people.
func (t *Terminal) print(value any, text func(w io.Writer)) error {
	w := bufio.NewWriter(t.Out)
	if !t.JSON {
		text(w)
		return w.Flush()
	}
	err := json.MarshalWrite(w, value, json.Deterministic(true), jsontext.WithIndent("  "))
	return errors.Join(err, w.WriteByte('\n'), w.Flush())
}

// table prints a list, with one row for each item.
func table[T any](t *Terminal, items []T, heading string, row func(T) []string) error {
	return t.print(items, func(w io.Writer) {
		if len(items) == 0 {
			t.say("There are none.")
			return
		}
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(columns, strings.ReplaceAll(heading, " ", "\t"))
		for _, item := range items {
			cells := row(item)
			for i, cell := range cells {
				cells[i] = printable(cell)
			}
			fmt.Fprintln(columns, strings.Join(cells, "\t"))
		}
		_ = columns.Flush() // w keeps the error
	})
}

// printable keeps what others wrote from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

func (t *Terminal) say(format string, args ...any) { fmt.Fprintf(t.Err, format+"\n", args...) }

// terminalOf returns the descriptor of a stream that a person sits at.
func terminalOf(stream any) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// ask reads one line, without showing it if it is secret. Without a terminal it reads what is piped in.
func (t *Terminal) ask(ctx context.Context, question string, secret bool) (string, error) {
	fmt.Fprint(t.Err, question+": ")
	fd, interactive := terminalOf(t.In)
	if t.lines == nil {
		t.lines = bufio.NewReader(t.In)
	}
	read := func() (string, error) { return t.lines.ReadString('\n') }
	if interactive && secret {
		state, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, state) }() // after Ctrl-C the read is still under way
		read = func() (string, error) {
			typed, err := term.ReadPassword(fd)
			return string(typed), err
		}
	}
	if secret || !interactive {
		defer fmt.Fprintln(t.Err)
	}
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil && line == "" {
			return "", fmt.Errorf("%q got no answer: run this in a terminal, or give the answer on standard input", question)
		}
		return strings.TrimRight(line, "\r\n"), nil
	}
}

// askCode reads a one-time code, which apps show with a space in the middle.
func (t *Terminal) askCode(ctx context.Context) (string, error) {
	code, err := t.ask(ctx, "Code from your authenticator", false)
	return strings.Join(strings.Fields(code), ""), err
}
