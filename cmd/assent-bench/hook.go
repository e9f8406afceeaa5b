package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// timeHook returns the median time from the start of `assent hook` to its exit, for an unattended call.
func timeHook(ctx context.Context, b *bench, n *node, token string) time.Duration {
	tool := "mcp__" + strings.Replace(toolName(0), "/", "__", 1)
	return percentile(must(load{connections: 1, requests: 100, warmUp: 5, open: unconnected(func(i int) error {
		hook := exec.CommandContext(ctx, b.assent, "hook", "claude-code")
		hook.Env, hook.Stderr = []string{"ASSENT_URL=http://" + n.address, "ASSENT_CALL_TOKEN=" + token}, os.Stderr
		hook.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":{"order":"%d","amount":1}}`, tool, i))
		return hook.Run()
	})}.run(ctx)).latencies, 50)
}
