package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/control"
	"github.com/cohelm/cohelm/internal/volume"
)

// largestEdit is the size up to which a file is read whole: to hash, edit or compare it.
const largestEdit = 8 << 20

// A state is what stands at a path, or is to.
type state struct {
	kind Kind
	mode fs.FileMode
	size int64
	// data is a link's target, or a file's content unless that is large.
	data []byte
	// hash tells states apart. For a large file, its size and time stand in.
	hash string
}

var absent = state{kind: Absent, hash: string(Absent)}

func holding(kind Kind, mode fs.FileMode, data []byte) state {
	sum := sha256.Sum256(data)
	s := state{kind, mode, int64(len(data)), data, hex.EncodeToString(sum[:12])}
	if kind != File {
		s.hash = string(kind) + "-" + s.hash
	}
	return s
}

func (s state) large() bool { return s.size > largestEdit }

func stamp(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x", info.Size(), info.ModTime().UnixNano())
}

// state looks at the location. With follow, it looks at what a link there leads to.
func (l *location) state(ctx context.Context, follow bool) (state, error) {
	stat := l.Stat
	linker, hasLinks := l.Volume.(volume.Linker)
	if hasLinks && !follow {
		stat = linker.Lstat
	}
	info, err := stat(ctx, l.name)
	if errors.Is(err, fs.ErrNotExist) {
		return absent, nil
	} else if err != nil {
		return state{}, err
	}
	switch kind := kindOf(info); {
	case kind == Folder:
		return holding(Folder, info.Mode(), nil), nil
	case kind == Link && hasLinks:
		target, err := linker.Readlink(ctx, l.name)
		return holding(Link, info.Mode(), []byte(target)), err
	case kind != File:
		return state{}, volume.ErrNotFile
	case info.Size() > largestEdit:
		return state{kind: File, mode: info.Mode(), size: info.Size(), hash: stamp(info)}, nil
	}
	data, err := l.read(ctx, 0, largestEdit+1)
	return holding(File, info.Mode(), data), err
}

func (l *location) read(ctx context.Context, offset, length int64) ([]byte, error) {
	content, err := l.Open(ctx, l.name, offset)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, length))
}

// keptSeen is how many files a client's workers are remembered to have seen, at the least.
const keptSeen = 10_000

// seen remembers the hash that each worker last saw each file with.
type seen struct {
	mu     sync.Mutex
	count  int
	hashes map[string]map[sight]sighting // by client
}

type sight struct {
	worker control.Worker
	key    string
}

type sighting struct {
	hash  string
	order int
}

func (s *seen) hash(call *capability.Call, l *location) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hashes[call.Client][sight{call.Worker, l.key()}].hash
}

// note does nothing for the person, who may have a file open twice, and so names the hash in each write.
func (s *seen) note(call *capability.Call, l *location, hash string) {
	if call.Person {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hashes == nil {
		s.hashes = map[string]map[sight]sighting{}
	}
	own := s.hashes[call.Client]
	if own == nil {
		own = map[sight]sighting{}
		s.hashes[call.Client] = own
	}
	if s.count++; len(own) >= 2*keptSeen {
		orders := make([]int, 0, len(own))
		for _, old := range own {
			orders = append(orders, old.order)
		}
		slices.Sort(orders)
		maps.DeleteFunc(own, func(_ sight, old sighting) bool { return old.order < orders[keptSeen] })
	}
	own[sight{call.Worker, l.key()}] = sighting{hash, s.count}
}

func (s *seen) forget(client string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.hashes, client)
}
