package page

import (
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/cohelm/cohelm/internal/browser/cdp"
	"github.com/cohelm/cohelm/internal/browser/keyboard"
)

// listPatience is how long an event waits for the frames to be ready for it.
const listPatience = 50 * time.Millisecond

// mayOpenList reports whether the event would open the menu of a native list.
func (e Event) mayOpenList() bool {
	return e.Type == "down" || e.Type == "keydown" && (e.Key == " " || e.Modifiers&keyboard.Alt != 0)
}

// readyLists has a native list that the next event opens draw its menu inside the page.
func (p *Page) readyLists() {
	var answers []<-chan struct{}
	for _, d := range p.documents() {
		answers = append(answers, cdp.Send(d.session, runtime.CallFunctionOn, d.invocation("armLists", nil)).Done())
	}
	overdue := time.After(listPatience)
	for _, answered := range answers {
		select {
		case <-answered:
		case <-overdue:
			return
		}
	}
}
