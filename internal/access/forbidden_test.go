package access

import "testing"

func TestForbidden(t *testing.T) {
	var b Broker
	if b.Forbidden("http://127.0.0.1:7411") {
		t.Error("with no Desk, an address is forbidden")
	}
	b.Forbid(7411)
	for address, want := range map[string]bool{
		"http://127.0.0.1:7411/#code": true, "https://user@LocalHost.:07411/x": true, "http://a.localhost:7411": true, "blob:http://127.0.0.9:7411/id": true,
		"http://[::1]:7411": true, "http://[::ffff:7f00:1]:7411": true, "http://0.0.0.0:7411": true, "http://[::]:7411": true,
		"http://127.1:7411": true, "http://0x7F000001:7411": true, "http://0177.0.0.1:7411": true, "http://ｌｏｃａｌｈｏｓｔ:7411": true, "http://１２７。０。０。１:7411": true,
		"http://127.0.0.1:7412": false, "http://localhost": false, "http://shop.example:7411": false, "http://192.0.2.1:7411": false, Blank: false,
	} {
		if got := b.Forbidden(address); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}
