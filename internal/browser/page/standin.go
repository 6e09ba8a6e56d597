package page

// Engage switches on what the console and the network records need.
func (p *Page) Engage() {}
