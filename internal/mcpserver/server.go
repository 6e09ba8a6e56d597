// Package mcpserver offers the capabilities as MCP tools. It decides nothing:
// every tool call is one capability.Registry.Call.
package mcpserver

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/capability"
)

// progressEvery is how often a host that asked for progress hears of a long call.
const progressEvery = 5 * time.Second

// New returns a server for one client, listing the tools that its policy does not deny.
func New(registry *capability.Registry, client *access.Client, version string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "cohelm", Title: "Cohelm", Version: version}, &mcp.ServerOptions{
		Instructions: capability.Instructions,
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	})
	handle := func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		defer reportProgress(ctx, req)()
		return toolResult(registry.Call(ctx, client, req.Params.Name, req.Params.Arguments)), nil
	}
	listed := map[string]bool{}
	for _, c := range registry.Tools(client.Policy) {
		listed[c.Tool()] = true
		// The raw AddTool, because the typed one adds structuredContent, and
		// several hosts then drop the text and the image.
		server.AddTool(&mcp.Tool{Name: c.Tool(), Description: c.Summary, InputSchema: c.Schema, Annotations: annotations(c.Effect)}, handle)
	}
	// A model that calls an unlisted tool learns why it is not there, in place of a protocol error.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if call, ok := req.(*mcp.CallToolRequest); ok && !listed[call.Params.Name] && registry.Lookup(call.Params.Name) != nil {
				return handle(ctx, call)
			}
			return next(ctx, method, req)
		}
	})
	return server
}

func annotations(effect capability.Effect) *mcp.ToolAnnotations {
	if effect == capability.Looks {
		return &mcp.ToolAnnotations{ReadOnlyHint: true}
	}
	return &mcp.ToolAnnotations{DestructiveHint: new(effect == capability.Acts)}
}

func toolResult(result capability.Result) *mcp.CallToolResult {
	content := []mcp.Content{&mcp.TextContent{Text: result.Text}}
	if result.Image != nil {
		content = append(content, &mcp.ImageContent{MIMEType: result.Image.MIME, Data: result.Image.Data})
	}
	return &mcp.CallToolResult{Content: content, IsError: result.Error != nil}
}

// reportProgress tells the host that the call is alive, until stop is called.
func reportProgress(ctx context.Context, req *mcp.CallToolRequest) (stop func()) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		start, ticker := time.Now(), time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				// A host that has gone cancels the call, so a failed send needs no answer here.
				_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
					ProgressToken: token, Progress: time.Since(start).Seconds(), Message: "waiting for the page",
				})
			}
		}
	}()
	return func() { cancel(); <-done }
}
