package daemon

import (
	"github.com/cohelm/cohelm/internal/files"
	"github.com/cohelm/cohelm/internal/store"
)

func (w wiring) filesOptions(db *store.Store) files.Options {
	if w.home == "" {
		return files.Options{Store: db, Home: w.barred}
	}
	return files.Options{Store: db, Home: string(w.home), Versions: w.home.Versions()}
}
