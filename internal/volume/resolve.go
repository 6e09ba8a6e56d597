package volume

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const mostLinks = 40

var errLinkLoop = fmt.Errorf("too many symbolic links: %w", fs.ErrInvalid)

// A spot is where a name has led: an entry of a folder that is held open.
type spot struct {
	// dirs are the folders on the way, from the volume's own, and names those of the others.
	dirs  []*os.Root
	names []string
	base  string
	// info is nil if there is no such entry.
	info fs.FileInfo
}

func (s *spot) dir() *os.Root { return s.dirs[len(s.dirs)-1] }

// path is the spot's name in its volume, without links.
func (s *spot) path() string { return filepath.Join(filepath.Join(s.names...), s.base) }

// leave closes the folders below a depth.
func (s *spot) leave(depth int) {
	for _, dir := range s.dirs[depth+1:] {
		dir.Close()
	}
	s.dirs, s.names = s.dirs[:depth+1], s.names[:depth]
}

func (s *spot) close() { s.leave(0) }

// enter opens the spot's entry as a folder, if it is still the one that was looked at.
func (s *spot) enter() error {
	if s.info == nil {
		return fs.ErrNotExist
	} else if !s.info.IsDir() {
		return ErrNotDir
	}
	dir, err := s.dir().OpenRoot(s.base)
	if err != nil {
		return err
	}
	s.dirs, s.names = append(s.dirs, dir), append(s.names, s.base)
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(opened, s.info) {
		return ErrReplaced
	}
	return nil
}

// resolve follows a name one step at a time. [os.Root] alone keeps it inside the
// volume, but would follow a link into the barred folder where that lies inside too.
func (l *Local) resolve(name string, followLast bool) (*spot, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return nil, ErrOutside
	}
	s := &spot{dirs: []*os.Root{l.root}}
	if err := l.walk(s, steps(local), followLast); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func steps(path string) []string {
	return slices.DeleteFunc(strings.Split(filepath.ToSlash(path), "/"), func(step string) bool { return step == "" })
}

func (l *Local) walk(s *spot, rest []string, followLast bool) error {
	for links := 0; ; {
		if s.base, rest = rest[0], rest[1:]; s.base == ".." {
			if len(s.names) == 0 {
				return ErrOutside
			}
			s.leave(len(s.names) - 1)
			s.base = "."
		}
		if l.only != "" && (s.base != l.only || len(rest) > 0) {
			return ErrOutside
		}
		err := l.look(s)
		switch {
		case err != nil:
			return err
		case s.info != nil && s.info.Mode()&fs.ModeSymlink != 0 && (followLast || len(rest) > 0):
			if links++; links > mostLinks {
				return errLinkLoop
			}
			target, err := l.follow(s)
			if err != nil {
				return err
			}
			rest = append(target, rest...)
		case len(rest) == 0:
			return nil
		case s.base != ".":
			if err := s.enter(); err != nil {
				return err
			}
		}
	}
}

func (l *Local) look(s *spot) (err error) {
	if l.bar.reserves(s.dir(), s.base) {
		return ErrBarred
	}
	if s.info, err = s.dir().Lstat(s.base); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && l.bar.is(s.info) {
		return ErrBarred
	}
	return err
}

// follow returns the steps of the link at a spot. For an absolute one, it takes the spot back to the top.
func (l *Local) follow(s *spot) ([]string, error) {
	target, err := s.dir().Readlink(s.base)
	if err != nil {
		return nil, ErrReplaced
	}
	if filepath.IsAbs(target) {
		if target, err = filepath.Rel(l.dir, target); err != nil {
			return nil, ErrOutside
		}
		s.leave(0)
	} else if target == "" || os.IsPathSeparator(target[0]) || filepath.VolumeName(target) != "" {
		return nil, ErrOutside
	}
	return steps(target), nil
}
