package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

var importSizes = []int{10_000, 100_000}

// measureImport gives each import a new daemon, so that every vault starts empty.
func measureImport(ctx context.Context, t trial) (figures, error) {
	passphrase := filepath.Join(t.lab.scratch, "passphrase")
	err := os.WriteFile(passphrase, []byte(rand.Text()), 0o600)
	export := func(rows int) string { return filepath.Join(t.lab.scratch, fmt.Sprint(rows, ".csv")) }
	for _, rows := range importSizes {
		text := []byte("name,url,username,password,note\n")
		for i := range rows {
			text = fmt.Appendf(text, "Site %d,https://site%[1]d.example/login,user%[1]d@example.com,%s,\n", i, rand.Text())
		}
		err = errors.Join(err, os.WriteFile(export(rows), text, 0o600))
	}
	if err != nil {
		return nil, err
	}
	m, err := t.coldMedians(func(int) (all figures, _ error) {
		for _, rows := range importSizes {
			took, err := t.atDesk(ctx, func(d *desk) (figures, error) {
				return timeShown(fmt.Sprintf("\n%d new", rows), func() (string, error) { return d.run(ctx, "accounts", "import", export(rows), "--apply") })
			}, "--vault-passphrase-file", passphrase)
			if err != nil {
				return nil, err
			}
			all = append(all, took...)
		}
		return all, nil
	})
	if err != nil {
		return nil, err
	}
	return append(m, m[1]/m[0]), nil
}
