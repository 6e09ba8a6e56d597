package access

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// Blank is the one address outside http and https that an agent may open.
const Blank = "about:blank"

// Sites is the set of origins that a client may open and act in. Local pages
// are always in it. The zero value holds every site but private-range and
// link-local addresses.
type Sites struct {
	list []site
}

// A site is one pattern. An empty scheme or port matches any.
type site struct {
	text, scheme, host, port string
	subdomains               bool
}

// ParseSites reads patterns such as example.com, *.example.com and
// https://example.com:8443.
func ParseSites(patterns []string) (Sites, error) {
	var s Sites
	for _, text := range patterns {
		one, ok := parseSite(strings.TrimSpace(text))
		if !ok {
			return Sites{}, fmt.Errorf("%q is not a site: write example.com, *.example.com or https://example.com:8443, with no path", text)
		}
		s.list = append(s.list, one)
	}
	return s, nil
}

func parseSite(text string) (site, bool) {
	address := text
	if !strings.Contains(text, "://") {
		address = "//" + text
	}
	u, err := url.Parse(address)
	if err != nil || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return site{}, false
	}
	if _, err := strconv.ParseUint(port(u), 10, 16); err != nil {
		return site{}, false
	}
	s := site{text: text, scheme: u.Scheme}
	if u.Scheme != "" || u.Port() != "" {
		s.port = port(u)
	}
	s.host, s.subdomains = strings.CutPrefix(hostname(u), "*.")
	return s, s.host != "" && !strings.ContainsAny(s.host, "*, ") && (u.Scheme == "" || isWeb(u))
}

func (s site) matches(u *url.URL) bool {
	if s.scheme != "" && s.scheme != u.Scheme || s.port != "" && s.port != port(u) {
		return false
	}
	host := hostname(u)
	return host == s.host || s.subdomains && strings.HasSuffix(host, "."+s.host)
}

// Allows reports whether a page at address may be opened. It expects the
// browser's spelling of a numeric host, in which 0x0a000001 is 10.0.0.1.
func (s Sites) Allows(address string) bool {
	if IsLocal(address) {
		return true
	}
	u, ok := origin(address)
	if !ok {
		return false
	}
	if len(s.list) == 0 {
		return !isPrivate(hostname(u))
	}
	return slices.ContainsFunc(s.list, func(one site) bool { return one.matches(u) })
}

// String describes the set in words.
func (s Sites) String() string {
	if len(s.list) == 0 {
		return "any but private-range and link-local addresses"
	}
	names := []string{"local pages"}
	for _, one := range s.list {
		names = append(names, one.text)
	}
	return strings.Join(names, ", ")
}

// IsLocal reports whether address is a blank page or a page of this machine.
func IsLocal(address string) bool {
	if page, _, _ := strings.Cut(address, "#"); page == Blank {
		return true
	}
	u, ok := origin(address)
	if !ok {
		return false
	}
	host := hostname(u)
	ip, _ := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.Unmap().IsLoopback()
}

// MayHaveAccount reports whether a password may be given to an origin: one with HTTPS, or a local one.
func MayHaveAccount(origin string) bool {
	return strings.HasPrefix(origin, "https://") || IsLocal(origin)
}

// Origin returns the scheme, host and port of a web address in one spelling, or "" if it has none.
func Origin(address string) string {
	u, ok := origin(address)
	if !ok || strings.Contains(u.Host, "*") { // a grant would read that as a pattern
		return ""
	}
	usual := port(&url.URL{Scheme: u.Scheme})
	return u.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(hostname(u), port(u)), ":"+usual)
}

// origin parses the scheme and authority alone, because browsers accept paths
// that net/url does not. A blob: address has the origin that made it.
func origin(address string) (*url.URL, bool) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(address, "blob:"), "://")
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	return u, err == nil && isWeb(u) && u.Hostname() != ""
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

func hostname(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.String()
	}
	if ascii, err := idna.Punycode.ToASCII(host); err == nil {
		return ascii
	}
	return host
}

func port(u *url.URL) string {
	if n, err := strconv.Atoi(u.Port()); err == nil { // without leading zeros
		return strconv.Itoa(n)
	}
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// Ranges that netip does not call private: "this network" and carrier-grade
// NAT, which VPNs and some clouds' metadata services use.
var alsoPrivate = []netip.Prefix{netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10")}

func isPrivate(host string) bool {
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return false
	}
	ip = ip.Unmap().WithZone("")
	return ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsUnspecified() || ip.IsMulticast() ||
		slices.ContainsFunc(alsoPrivate, func(p netip.Prefix) bool { return p.Contains(ip) })
}
