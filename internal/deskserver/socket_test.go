package deskserver

import (
	"context"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestInputKeepsItsOrder(t *testing.T) {
	db, err := store.Open("")
	must(t, err)
	defer db.Close()
	broker, err := access.Open(db, access.Options{})
	must(t, err)
	registry := capability.NewRegistry(capability.Options{Broker: broker})
	type input struct {
		N int `json:"n"`
	}
	const inputs = 100
	var mu sync.Mutex
	var got []int
	capability.Add(registry, capability.Spec{Path: "tab.input", For: capability.Person}, func(_ context.Context, _ *capability.Call, a input) (capability.Reply, error) {
		for range 100 * (inputs - a.N) { // so that a later one would overtake it
			runtime.Gosched()
		}
		mu.Lock()
		defer mu.Unlock()
		got = append(got, a.N)
		return capability.Reply{}, nil
	})

	web := httptest.NewUnstartedServer(nil)
	s := New(registry, Options{Address: web.Listener.Addr().String()})
	web.Config.Handler = s
	web.Start()
	defer web.Close()
	defer s.Close()

	conn, _, err := websocket.Dial(t.Context(), web.URL+"/ws", nil) //nolint:bodyclose // Dial closes it
	must(t, err)
	token, _ := s.keys.redeem(s.keys.newCode())
	must(t, wsjson.Write(t.Context(), conn, map[string]string{"token": token}))
	for n := range inputs {
		must(t, wsjson.Write(t.Context(), conn, map[string]any{"id": n, "call": "tab.input", "args": input{n}}))
	}
	for range 1 + inputs {
		must(t, wsjson.Read(t.Context(), conn, new(any)))
	}
	mu.Lock()
	defer mu.Unlock()
	if len(got) != inputs || !slices.IsSorted(got) {
		t.Errorf("the inputs ran as %v", got)
	}
}
