package httpserver

import (
	"context"
	"encoding/json"
	"time"

	"github.com/cohelm/cohelm/internal/capability"
)

// A Counter is told of each call as it is answered.
type Counter func(caller capability.Caller, args json.RawMessage, result capability.Result, took time.Duration)

// metered is a session whose calls are counted.
type metered struct {
	capability.Session
	count Counter
}

func (m metered) Call(ctx context.Context, path string, args json.RawMessage) capability.Result {
	began := time.Now()
	result := m.Session.Call(ctx, path, args)
	m.count(m.Caller, args, result, time.Since(began))
	return result
}
