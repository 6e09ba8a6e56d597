package page

import (
	"context"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/runtime"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/capability"
)

// An exposure is the secrets of an account that have been put into a tab's fields, and not yet seen to be gone.
type exposure struct {
	origin    string
	secrets   []string
	documents []*document
}

func (p *Page) expose(s Step, secret string) {
	p.update(func() {
		e := &p.exposure
		if e.origin != s.origin {
			*e = exposure{origin: s.origin}
		}
		e.secrets, e.documents = append(e.secrets, secret), append(e.documents, s.doc)
	})
}

func (p *Page) exposed() exposure { return locked(p, func() exposure { return p.exposure }) }

// Exposed reports whether a document that was given a secret, and has not been wiped, is still in the tab.
func (p *Page) Exposed() bool {
	return slices.ContainsFunc(p.exposed().documents, func(d *document) bool { return p.Holds(d.serial) })
}

// ErrSecretStays is the error of a page that puts a secret back into its field.
var ErrSecretStays = capability.Fail(capability.Protected, "the page keeps the password in its field").Then("send the form, or load the page again")

// Wipe empties the fields that hold a secret, on a later page of its origin too. With typed, it empties every password field.
func (p *Page) Wipe(ctx context.Context, typed bool) error {
	if p.Travelling() {
		return errNavigating
	}
	e := p.exposed()
	for _, d := range p.documents() {
		if !p.belongs(d, e.origin) {
			if typed { // it was given nothing, so one that does not answer holds nothing up
				limited, cancel := context.WithTimeout(ctx, framePatience)
				_ = p.run(limited, d, "wipe", fields{"known": []string{}, "typed": true})
				cancel()
			}
			continue
		}
		empty, err := probe[bool](ctx, p, d, "wipe", fields{"known": e.secrets, "typed": typed})
		if err != nil && !errors.Is(err, errGone) {
			return err
		} else if err == nil && !empty {
			return ErrSecretStays
		}
	}
	p.update(func() { p.exposure = exposure{} })
	return nil
}

// AwaitUnexposed returns when the fields that were given a secret have been emptied, or have gone.
func (p *Page) AwaitUnexposed() {
	e := p.exposed()
	for _, d := range e.documents {
		// The answer comes, at the latest, as an error when the document or its session goes.
		_, _ = cdp.Call(context.Background(), d.session, runtime.CallFunctionOn, d.invocation("secretsGone", e.secrets))
	}
	p.update(func() {
		if slices.Equal(p.exposure.documents, e.documents) {
			p.exposure = exposure{}
		}
	})
}
