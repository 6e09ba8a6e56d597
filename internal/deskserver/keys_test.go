package deskserver

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestALinkRunsOutAndItsTokenDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var k keys
		early, late := k.newCode(), k.newCode()
		time.Sleep(LinkLife - time.Second)
		token, ok := k.redeem(early)
		time.Sleep(time.Second)
		if !ok || !k.admits(token) {
			t.Error("a link that was opened in time gave no lasting token")
		}
		if _, ok := k.redeem(late); ok {
			t.Error("a link outlasted its life")
		}
	})
}
