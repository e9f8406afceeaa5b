// Package shop is the demo's MCP server. It has the tools that examples/shop pins for "shop", and
// keeps its refunds in memory.
package shop

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	example "example.com/assent/examples/shop"
)

// New returns the server, which answers only those who send authorization as their Authorization header.
func New(authorization string) (http.Handler, error) {
	pinned, err := example.Folder.ReadFile("tools/shop.json")
	if err != nil {
		return nil, err
	}
	var list struct {
		Tools []*mcp.Tool `json:"tools"`
	}
	if err := json.Unmarshal(pinned, &list); err != nil {
		return nil, err
	}
	s := &shop{refunded: map[string]float64{}}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	for _, tool := range list.Tools {
		mcp.AddTool(server, tool, map[string]mcp.ToolHandlerFor[arguments, any]{"lookup": s.lookup, "refund": s.refund}[tool.Name])
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != authorization {
			http.Error(w, "Only the gateway has the shop's credential.", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}), nil
}

type shop struct {
	mu       sync.Mutex
	refunded map[string]float64 // by order
}

type arguments struct {
	Order  string  `json:"order"`
	Amount float64 `json:"amount"`
}

func (s *shop) lookup(_ context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return say("Order %s was delivered. Refunded so far: %.2f.", in.Order, s.refunded[in.Order]), nil, nil
}

func (s *shop) refund(_ context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refunded[in.Order] += in.Amount
	return say("Refunded %.2f for order %s.", in.Amount, in.Order), nil, nil
}

func say(format string, args ...any) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
}
