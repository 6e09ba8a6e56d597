//go:build unix

package volume_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cohelm/cohelm/internal/volume"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scratch returns a folder without links in its path, with a file under each name that holds the name.
func scratch(t *testing.T, names ...string) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	return dir
}

func open(t *testing.T, dir, barred string) *volume.Local {
	v, err := (&volume.Disk{Barred: barred}).Open(dir, "")
	must(t, err)
	t.Cleanup(func() { v.Close() })
	return v
}

func TestALinkSwappedInMidCall(t *testing.T) {
	for _, c := range []struct{ swapped, target string }{{"d", "home"}, {"d", "../out"}, {"d/f", "../home/f"}, {"d/f", "../../out/f"}} {
		t.Run(c.swapped+" to "+c.target, func(t *testing.T) {
			dir := scratch(t, "in/d/f", "in/home/f", "out/f")
			v, swapped := open(t, filepath.Join(dir, "in"), filepath.Join(dir, "in/home")), filepath.Join(dir, "in", c.swapped)
			ctx, stop := context.WithCancel(t.Context())
			var swapping sync.WaitGroup
			swapping.Go(func() {
				for ctx.Err() == nil { // a step fails where a write has come between
					_ = os.Rename(swapped, swapped+".away")
					_ = os.Symlink(c.target, swapped)
					_ = os.Remove(swapped)
					_ = os.Rename(swapped+".away", swapped)
				}
			})
			for read, refused := 0, 0; read < 1000 || refused < 20; {
				file, err := v.Open(ctx, "d/f", 0)
				if err != nil {
					if errors.Is(err, os.ErrPermission) || errors.Is(err, volume.ErrReplaced) {
						refused++
					}
					continue
				}
				text, _ := io.ReadAll(file)
				if file.Close(); string(text) != "in/d/f" {
					t.Errorf("read %q", text)
				}
				if read++; read <= 1000 && read%10 == 0 {
					_ = v.Replace(ctx, "d/f", strings.NewReader("in/d/f"), nil) // judged below
				}
			}
			stop()
			swapping.Wait()
			for _, name := range []string{"in/home/f", "out/f"} {
				if text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) != name {
					t.Errorf("%s was written", name)
				}
			}
		})
	}
}

func TestTheWayToTheBarredFolderStays(t *testing.T) {
	dir, ctx := scratch(t, "data/home/f", "other/config"), t.Context()
	must(t, os.Symlink("data", filepath.Join(dir, "link")))
	there, missing := open(t, dir, filepath.Join(dir, "link/home")), open(t, dir, filepath.Join(dir, "data/new/home"))
	_, inside := (&volume.Disk{Barred: filepath.Join(dir, "data")}).Open(filepath.Join(dir, "data/home"), "")
	for what, err := range map[string]error{
		"moving the folder above it": there.Rename(ctx, "data", "mine"),
		"removing a link to it":      there.Remove(ctx, "link"),
		"making it":                  missing.Mkdir(ctx, "data/new"),
		"moving a folder there":      missing.Rename(ctx, "other", "data/new"),
		"opening a folder in it":     inside,
	} {
		if !errors.Is(err, volume.ErrBarred) {
			t.Errorf("%s: %v", what, err)
		}
	}
	must(t, there.Rename(ctx, "other", "data/other"))
}
