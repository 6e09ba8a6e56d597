package volume

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Disk opens the folders of this machine. The zero value bars nothing.
type Disk struct {
	// Barred is the absolute path of a folder that none of its volumes reaches. It need not exist.
	Barred string

	// naming is held while a name is checked and then given to a file.
	naming sync.Mutex
}

// Open opens a folder by an absolute path that has no links. If only is not
// empty, the volume holds that one file of the folder and nothing else.
func (d *Disk) Open(dir, only string) (*Local, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	l := &Local{disk: d, root: root, dir: dir, only: only, bar: newBar(d.Barred)}
	if err := l.checkRoot(); err != nil {
		root.Close()
		return nil, err
	}
	return l, nil
}

// checkRoot refuses a folder that is barred, or in whose place a link now stands.
func (l *Local) checkRoot() error {
	opened, err := l.root.Stat(".")
	if err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(l.dir); err != nil || resolved != l.dir {
		return ErrOutside
	}
	line := lineage(l.dir)
	switch {
	case len(line) == 0 || !os.SameFile(line[0], opened):
		return ErrReplaced
	case slices.ContainsFunc(line, l.bar.is):
		return ErrBarred
	}
	return nil
}

// lineage returns what exists of a path and of the folders above it, innermost first. Links are not followed.
func lineage(path string) (line []fs.FileInfo) {
	for above := ""; above != path; above, path = path, filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil {
			line = append(line, info)
		}
	}
	return line
}

// A bar knows the barred folder by its identity, which no link, mount or other spelling changes.
type bar struct {
	// nearest is the folder or, if it is missing, the nearest above it, in which missing is the next name.
	nearest fs.FileInfo
	missing string
	// pinned are the folders and links that lead to it.
	pinned []fs.FileInfo
}

func newBar(path string) (b bar) {
	for above := ""; above != path; above, path = path, filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil {
			resolved, _ := filepath.EvalSymlinks(path) // it has just been reached
			b.nearest, b.pinned = info, append(lineage(path), lineage(resolved)...)
			break
		}
		b.missing = filepath.Base(path)
	}
	return b
}

func (b bar) is(info fs.FileInfo) bool { return b.missing == "" && os.SameFile(b.nearest, info) }

func (b bar) pins(info fs.FileInfo) bool {
	return slices.ContainsFunc(b.pinned, func(pin fs.FileInfo) bool { return os.SameFile(pin, info) })
}

// reserves reports whether a name in a folder is where the barred one would be made.
func (b bar) reserves(dir *os.Root, name string) bool {
	if b.missing == "" || !strings.EqualFold(name, b.missing) {
		return false
	}
	info, err := dir.Stat(".")
	return err != nil || os.SameFile(b.nearest, info)
}
