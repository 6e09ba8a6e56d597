package access

import (
	"net/netip"
	"testing"

	"pgregory.net/rapid"
)

func TestSites(t *testing.T) {
	for _, tt := range []struct {
		name                       string
		patterns, allowed, refused []string
	}{
		{
			name: "no list",
			allowed: []string{
				"https://example.com/%zz", "http://203.0.113.9", "http://172.32.0.1", "http://[2001:db8::1]", "blob:https://example.com/1",
				"about:blank", "about:blank#top", "http://localhost:3000", "http://app.localhost", "http://127.8.0.1", "http://[::1]:80",
			},
			refused: []string{
				"http://10.1.2.3", "http://10.1.2.3.", "http://172.16.0.1", "http://192.168.1.1:8080", "http://169.254.7.7", "http://100.64.0.1",
				"http://0.0.0.0", "http://[::]", "http://[fd12::1]", "http://[fe80::1%25eth0]", "http://example.com@10.1.2.3", "blob:http://10.1.2.3/1",
				"file:///notes.txt", "chrome://settings", "data:text/html,http://localhost", "about:blankx", "view-source:http://localhost", "",
			},
		},
		{
			name: "a host", patterns: []string{"Example.com"},
			allowed: []string{"https://example.com", "http://EXAMPLE.com.:8080/a", "http://localhost:3000"},
			refused: []string{"https://www.example.com", "https://example.org", "http://localhost.other.test", "http://127.0.0.1.other.test"},
		},
		{
			name: "a wildcard", patterns: []string{"*.example.com"},
			allowed: []string{"https://example.com", "https://a.b.example.com"},
			refused: []string{
				"https://notexample.com", "https://example.com.other.test", "https://a.example.com@other.test", `https://other.test\@a.example.com`,
				"https://other.test/.example.com", "https://other.test?.example.com", "https://other.test#.example.com", "https://a.ex\u0430mple.com",
			},
		},
		{
			name: "an origin", patterns: []string{"https://example.com", "http://example.org:8080/"},
			allowed: []string{"https://example.com:443", "http://example.org:8080"},
			refused: []string{"http://example.com", "https://example.com:8443", "http://example.org", "https://example.org:8080"},
		},
		{
			name: "a private address and an international name", patterns: []string{"192.168.1.5", "bücher.example"},
			allowed: []string{"http://192.168.1.5", "https://xn--bcher-kva.example"},
			refused: []string{"http://192.168.1.50", "https://bucher.example"},
		},
	} {
		sites, err := ParseSites(tt.patterns)
		if err != nil {
			t.Fatal(err)
		}
		for _, address := range tt.allowed {
			if !sites.Allows(address) {
				t.Errorf("%s refuses %q", tt.name, address)
			}
		}
		for _, address := range tt.refused {
			if sites.Allows(address) {
				t.Errorf("%s allows %q", tt.name, address)
			}
		}
	}
}

func TestFaultyPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{
		"", "*", "*.", "*example.com", "a.*.com", "example.com/docs", "example.com?a", "me@example.com", "ftp://example.com", "a b",
		"example.com:99999",
	} {
		if _, err := ParseSites([]string{pattern}); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}

func TestWildcardEndsAtALabel(t *testing.T) {
	label := rapid.StringMatching(`[a-z][a-z0-9]{0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		domain, other := label.Draw(t, "domain")+".example", label.Draw(t, "other")
		sites, err := ParseSites([]string{"*." + domain})
		if err != nil {
			t.Fatal(err)
		}
		for host, want := range map[string]bool{other + "." + domain: true, other + domain: false, domain + "." + other + ".test": false} {
			if got := sites.Allows("https://" + host); got != want {
				t.Fatalf("*.%s allows %s: %v", domain, host, got)
			}
		}
	})
}

func TestPrivateRangesAreRefusedInBothFamilies(t *testing.T) {
	ranges := rapid.SampledFrom([]string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10"})
	rapid.Check(t, func(t *rapid.T) {
		prefix := netip.MustParsePrefix(ranges.Draw(t, "range"))
		host, octets := rapid.Uint32().Draw(t, "host")>>prefix.Bits(), prefix.Addr().As4()
		for i := range octets {
			octets[i] |= byte(host >> (24 - 8*i))
		}
		ip := netip.AddrFrom4(octets).String()
		if (Sites{}).Allows("http://"+ip) || (Sites{}).Allows("http://[::ffff:"+ip+"]") {
			t.Fatalf("%s is allowed", ip)
		}
	})
}
