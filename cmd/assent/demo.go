package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/assent/server/demo"
)

// startDemo loads the example world, and returns the text that says how to sign in to it.
func (d *dev) startDemo(ctx context.Context, _ *errgroup.Group) (string, error) {
	example, err := demo.Load(ctx, d.store)
	if err != nil {
		return "", fmt.Errorf("loading the example world: %w", err)
	}
	view, err := d.store.View(ctx)
	if err != nil {
		return "", err
	}
	env := fmt.Sprintf("API=%s/api/v1\n", d.info.URL)
	if general := view.Channel(example["General"]); general != nil {
		env += fmt.Sprintf("THREAD=%s\n", general.MainThreadID)
	}
	for _, person := range demo.People {
		session, err := demo.SignIn(ctx, d.store, example[person])
		if err != nil {
			return "", err
		}
		env += fmt.Sprintf("%s=%s\n", strings.ToUpper(person), session)
	}
	path := filepath.Join(d.dir, "demo.env")
	return fmt.Sprintf("To call the API as Alex, Sam, Robin or the owner, load their sessions:\n\n  . %s\n\n", path), writeSecretFile(path, []byte(env))
}
