package account

import (
	"encoding/base32"
	"strings"
	"testing"
	"time"
)

func TestCodesAreThoseOfRFC6238(t *testing.T) {
	key := func(size int) string {
		return base32.StdEncoding.EncodeToString([]byte(strings.Repeat("1234567890", 7)[:size]))
	}
	for secret, want := range map[string]string{
		key(20): "081804",
		"gezd gnbv gy3t qojq gezd gnbv gy3t qojq":                      "081804",
		"otpauth://totp/a?digits=8&secret=" + key(20):                  "07081804",
		"otpauth://totp/a?digits=8&algorithm=SHA256&secret=" + key(32): "68084774",
		"otpauth://totp/a?digits=8&algorithm=sha512&secret=" + key(64): "25091201",
		"otpauth://totp/a?period=0&secret=" + key(20):                  "",
		"otpauth://hotp/a?secret=" + key(20):                           "",
		"not base 32!":                                                 "",
		"":                                                             "",
	} {
		if got, err := (Login{TOTP: secret}).Code(time.Unix(1111111109, 0)); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", secret, got, err, want)
		}
	}
}
