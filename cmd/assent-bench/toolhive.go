package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

// startToolHive puts ToolHive's proxy before tools, with the gateway's rule for each of the first tools.
func startToolHive(ctx context.Context, b *bench, tools *process, rules int) (*process, error) {
	var config struct {
		Version string `json:"version"`
		Type    string `json:"type"`
		Cedar   struct {
			Policies []string `json:"policies"`
			Entities string   `json:"entities_json"`
		} `json:"cedar"`
	}
	config.Version, config.Type, config.Cedar.Entities = "1.0", "cedarv1", "[]"
	for i := range rules {
		config.Cedar.Policies = append(config.Cedar.Policies, fmt.Sprintf(
			`permit (principal, action == Action::"call_tool", resource == Tool::"tool%d") when { context.arg_amount.lessThan(decimal("1000.0")) };`, i))
	}
	text, err := json.Marshal(config)
	file := filepath.Join(b.dir, "toolhive.json")
	if err := errors.Join(err, os.WriteFile(file, text, 0o600)); err != nil {
		return nil, err
	}
	return b.start(ctx, "", func(address string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, b.toolhive, address, "http://"+tools.address, file)
		cmd.Env = []string{"HOME=" + b.dir}
		return cmd
	})
}
