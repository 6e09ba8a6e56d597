package account

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // RFC 6238's default, as an HMAC
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// errTOTP does not quote what it refuses, which is a secret.
var errTOTP = errors.New("its TOTP secret is neither base32 nor an otpauth://totp address")

var codeHashes = map[string]func() hash.Hash{"SHA1": sha1.New, "SHA256": sha256.New, "SHA512": sha512.New}

// Code returns the login's one-time code at a moment, by RFC 6238.
func (l Login) Code(at time.Time) (string, error) {
	settings := url.Values{"secret": {l.TOTP}}
	if u, err := url.Parse(strings.TrimSpace(l.TOTP)); err == nil && u.Scheme == "otpauth" && strings.EqualFold(u.Host, "totp") {
		settings = u.Query()
	}
	secret := strings.ToUpper(strings.NewReplacer(" ", "", "-", "", "=", "").Replace(settings.Get("secret")))
	key, err := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(secret)
	digits, _ := strconv.Atoi(cmp.Or(settings.Get("digits"), "6")) // zero is refused below
	period, _ := strconv.ParseInt(cmp.Or(settings.Get("period"), "30"), 10, 32)
	algorithm := codeHashes[strings.ToUpper(cmp.Or(settings.Get("algorithm"), "SHA1"))]
	if err != nil || len(key) == 0 || digits < 6 || digits > 10 || period < 1 || algorithm == nil {
		return "", errTOTP
	}
	mac := hmac.New(algorithm, key)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(at.Unix()/period)))
	sum := mac.Sum(nil)
	number := int64(binary.BigEndian.Uint32(sum[sum[len(sum)-1]&0xf:]) & math.MaxInt32)
	return fmt.Sprintf("%0*d", digits, number%int64(math.Pow10(digits))), nil
}
