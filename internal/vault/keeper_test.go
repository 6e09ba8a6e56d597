package vault

import (
	"errors"
	"testing"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/home"
	"github.com/cohelm/cohelm/internal/store"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestTheKeeper(t *testing.T) {
	const shop = "https://shop.test"
	db, err := store.Open("")
	must(t, err)
	defer db.Close()
	broker, err := access.Open(db, access.Options{})
	must(t, err)
	policy, err := access.NewPolicy("browse")
	must(t, err, broker.Pair("ann", policy, access.NewToken()), broker.Pair("bob", policy, access.NewToken()))
	for _, name := range []string{"One", "Two"} {
		_, err := broker.CreateWorkspace("", name, access.Persistent)
		must(t, err, broker.SetShare("ann", name, access.Share{}), broker.SetShare("bob", name, access.Share{}))
	}
	v, err := Open(Options{File: home.Dir(t.TempDir()).Vault(), Store: db, Broker: broker})
	must(t, err, v.unlock("correct horse"))

	first, err := v.Save(shop, "ada", "old")
	must(t, err, v.grants.add(accountGrant{first.ID, Grant{"ann", "w1"}}))
	_, err = v.Save(shop, "grace", "other")
	must(t, err)
	_, err = v.Save(shop, "ada", "new")
	must(t, err)
	if all, err := v.At(shop); len(all) != 2 {
		t.Errorf("got %v, %v; want two", all, err)
	}
	if got, err := v.Granted("ann", "w1", shop); len(got) != 1 || got[0].ID != first.ID || got[0].Password != "new" {
		t.Errorf("got %v, %v; want the first, with its new password", got, err)
	}
	for _, other := range [][3]string{
		{"bob", "w1", shop}, {"ann", "w2", shop},
		{"ann", "w1", "http://shop.test"}, {"ann", "w1", shop + ":8443"}, {"ann", "w1", shop + ".evil.test"}, {"ann", "w1", ""},
	} {
		if got, err := v.Granted(other[0], other[1], other[2]); len(got) > 0 || err != nil {
			t.Errorf("%v got %v, %v", other, got, err)
		}
	}

	must(t, v.lock())
	_, granted := v.Granted("ann", "w1", shop)
	_, listed := v.At(shop)
	_, saved := v.Save(shop, "ada", "newer")
	for _, err := range []error{granted, listed, saved} {
		if !capability.HasCode(err, capability.VaultLocked) {
			t.Errorf("got %v from a locked vault", err)
		}
	}
}
