package deskserver

import (
	"crypto/rand"
	"crypto/sha256"
	"slices"
	"sync"
	"time"
)

// LinkLife is how long a link waits to be opened.
const LinkLife = 10 * time.Minute

// mostKeys bounds the unused links, and the tokens. The oldest give way.
const mostKeys = 256

type digest = [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

type code struct {
	digest
	until time.Time
}

// keys are the codes of links and the tokens given for them. Both end with the
// daemon. Only digests are compared, so the time that takes tells nothing.
type keys struct {
	mu     sync.Mutex
	codes  []code
	tokens []digest
}

func appendBounded[T any](list []T, item T) []T {
	return append(list[max(len(list)+1-mostKeys, 0):], item)
}

func (k *keys) newCode() string {
	secret := rand.Text()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.codes = appendBounded(k.codes, code{digestOf(secret), time.Now().Add(LinkLife)})
	return secret
}

// redeem uses up a code.
func (k *keys) redeem(secret string) (token string, ok bool) {
	shown := digestOf(secret)
	k.mu.Lock()
	defer k.mu.Unlock()
	at := slices.IndexFunc(k.codes, func(c code) bool { return c.digest == shown && time.Now().Before(c.until) })
	if at < 0 {
		return "", false
	}
	token = rand.Text()
	k.codes, k.tokens = slices.Delete(k.codes, at, at+1), appendBounded(k.tokens, digestOf(token))
	return token, true
}

func (k *keys) admits(token string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Contains(k.tokens, digestOf(token))
}
