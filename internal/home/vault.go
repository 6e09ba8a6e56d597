package home

import (
	"os"
	"path/filepath"
)

// VaultName is where the vault lies in a home.
const VaultName = "vault/accounts"

// A Vault is the path of the file with the encrypted accounts.
type Vault string

// Vault returns the vault's file. Only the holder of the lock may write to it.
func (d Dir) Vault() Vault { return Vault(d.path(VaultName)) }

// Write replaces the file whole, or leaves it as it was. It clears away the drafts of writers that were killed.
func (v Vault) Write(content []byte) error {
	dir := filepath.Dir(string(v))
	entries, _ := os.ReadDir(dir) // there may be no folder yet
	for _, entry := range entries {
		if draft, _ := filepath.Match(".draft-*", entry.Name()); draft {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // one that stays costs only space
		}
	}
	return replaceFile(string(v), string(content))
}
