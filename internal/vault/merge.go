package vault

import "cmp"

// What to do with an account whose site and username are saved with other secrets.
const (
	keep    = "keep"
	replace = "replace"
	both    = "both"
)

// An Outcome is what becomes of a row.
type Outcome string

// The outcomes.
const (
	Added    Outcome = "new"
	Same     Outcome = "same"
	Conflict Outcome = "conflict"
	Skipped  Outcome = "skipped"
)

// A likeness is what two accounts may have in common. No account has an empty password.
type likeness struct{ origin, username, password, totp string }

// likenesses go from the closest to the loosest.
func (r record) likenesses() [3]likeness {
	return [3]likeness{{r.Origin, r.Username, r.Password, r.TOTP}, {r.Origin, r.Username, r.Password, ""}, {r.Origin, r.Username, "", ""}}
}

// A merge takes accounts into a list, each in constant time.
type merge struct {
	accounts []record
	first    map[likeness]int
	labels   labels
}

// newMerge takes over accounts.
func newMerge(accounts []record) *merge {
	m := &merge{accounts: accounts, first: make(map[likeness]int, 2*len(accounts)), labels: newLabels(accounts)}
	for i := range accounts {
		m.index(i)
	}
	return m
}

func (m *merge) index(i int) {
	for _, l := range m.accounts[i].likenesses() {
		if _, taken := m.first[l]; !taken {
			m.first[l] = i
		}
	}
}

// take returns the place of the account that now stands for r. A replaced one keeps its id, and so its grants.
func (m *merge) take(r record, onConflict string) (int, Outcome) {
	for rank, l := range r.likenesses() {
		i, found := m.first[l]
		switch {
		case !found:
			continue
		case rank == 0:
			return i, Same
		case onConflict == both:
			i = m.add(r)
		case onConflict == replace:
			m.replace(i, r)
		}
		return i, Conflict
	}
	return m.add(r), Added
}

func (m *merge) add(r record) int {
	if r.ID = newID(); r.Label == "" {
		r.Label = m.labels.next(r.Origin)
	} else {
		m.labels.used[[2]string{r.Origin, r.Label}] = true
	}
	m.accounts = append(m.accounts, r)
	m.index(len(m.accounts) - 1)
	return len(m.accounts) - 1
}

// replace keeps a TOTP secret where r has none, since many exports leave them out.
func (m *merge) replace(i int, r record) {
	old := &m.accounts[i]
	for _, l := range old.likenesses() {
		if m.first[l] == i {
			delete(m.first, l)
		}
	}
	old.Password, old.TOTP = r.Password, cmp.Or(r.TOTP, old.TOTP)
	m.index(i)
}
