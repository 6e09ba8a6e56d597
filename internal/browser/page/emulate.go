package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"

	"github.com/cohelm/cohelm/internal/browser/cdp"
)

// An Emulation is what a tab pretends to be. The zero value pretends nothing.
type Emulation struct {
	// Device and Network are keys of the tables below.
	Device, Network string
	// Size replaces the device's own.
	Size                Size
	ColorScheme, Locale string
	// userAgent is the browser's own, which an override of the language alone must repeat.
	userAgent string
}

type device struct {
	size      Size
	ratio     float64
	userAgent string
}

const appleAgent = " like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"

var devices = map[string]device{
	"phone":  {Size{412, 915}, 2.625, "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"},
	"iphone": {Size{390, 844}, 3, "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0" + appleAgent},
	"tablet": {Size{820, 1180}, 2, "Mozilla/5.0 (iPad; CPU OS 18_0" + appleAgent},
}

// networks holds latency in milliseconds and throughput in bytes a second.
var networks = map[string]network.Conditions{
	"":        {DownloadThroughput: -1, UploadThroughput: -1},
	"offline": {Offline: true, DownloadThroughput: -1, UploadThroughput: -1},
	"slow":    {Latency: 560, DownloadThroughput: 180_000, UploadThroughput: 84_000},
}

// Emulation returns what the tab pretends to be.
func (p *Page) Emulation() Emulation { return locked(p, func() Emulation { return p.emulation }) }

// Emulate changes what the tab pretends to be, and waits for the page to react.
func (p *Page) Emulate(ctx context.Context, e Emulation) (Outcome, error) {
	version, err := cdp.Call(ctx, p.session.Conn().Session(""), browser.GetVersion, cdp.None)
	if err != nil {
		return Outcome{}, err
	}
	e.userAgent = version.UserAgent
	return onTop(ctx, p, func(d *document) (Outcome, error) {
		return p.act(ctx, d, guard{}, 2, func() error {
			p.update(func() {
				old := p.emulation
				p.emulation = e
				for s := range p.sessions {
					p.emulateLocked(s, old)
				}
			})
			return nil
		})
	})
}

// emulateLocked brings a session from an old emulation to the present one.
func (p *Page) emulateLocked(s *cdp.Session, old Emulation) {
	e := p.emulation
	dev, mobile := devices[e.Device]
	size := cmp.Or(e.Size, dev.size, p.options.Viewport)
	if s == p.session && size != (Size{}) {
		cdp.Send(s, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: size.Width, Height: size.Height, ScreenWidth: size.Width, ScreenHeight: size.Height, DeviceScaleFactor: dev.ratio, Mobile: mobile,
		})
	} else if s == p.session && e != old {
		cdp.Send(s, emulation.ClearDeviceMetricsOverride, cdp.None)
	}
	if e.Device != old.Device || e.Locale != old.Locale {
		agent := emulation.SetUserAgentOverrideParams{UserAgent: dev.userAgent, AcceptLanguage: e.Locale}
		if e.Locale != "" {
			agent.UserAgent = cmp.Or(agent.UserAgent, e.userAgent)
		}
		cdp.Send(s, emulation.SetUserAgentOverride, agent)
		cdp.Send(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: mobile})
		cdp.Send(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: e.Locale})
	}
	if e.ColorScheme != old.ColorScheme {
		cdp.Send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: e.ColorScheme}},
		})
	}
	if e.Network != old.Network {
		c := networks[e.Network]
		cdp.Send(s, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{&c}})
		cdp.Send(s, network.OverrideNetworkState, network.OverrideNetworkStateParams{
			Offline: c.Offline, Latency: c.Latency, DownloadThroughput: c.DownloadThroughput, UploadThroughput: c.UploadThroughput,
		})
	}
}

func (e Emulation) String() string {
	parts := []string{e.Device, "", e.ColorScheme, e.Locale, e.Network}
	if size := cmp.Or(e.Size, devices[e.Device].size); size != (Size{}) {
		parts[1] = fmt.Sprint(size.Width, "x", size.Height)
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", "), "nothing")
}
