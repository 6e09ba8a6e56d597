package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/volume"
)

// errChanged stops a transfer that would do something other than what was planned.
var errChanged = capability.Fail(capability.FileChanged, "a file has changed since the transfer was planned, and was left as it is").
	Then("start a new transfer, or make a new plan")

// A meter counts what is read, and stops when ctx ends, which a local file would not.
type meter struct {
	ctx     context.Context
	content io.Reader
	read    int64
	// tell and atEnd are optional. An error of atEnd takes the place of the end.
	tell  func(read int64)
	atEnd func() error
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.content.Read(p)
	if m.read += int64(n); m.tell != nil {
		m.tell(m.read)
	}
	if errors.Is(err, io.EOF) && m.atEnd != nil {
		err, m.atEnd = cmp.Or(m.atEnd(), err), nil
	}
	return n, err
}

// take does a step, if both sides are still as it was planned for. It may be repeated after
// a dropped connection, and so succeeds where it finds its work done.
func (r route) take(ctx context.Context, s Step, progress func(read int64)) error {
	if s.Action == Skip {
		return nil
	}
	to, err := r.to.stamp(ctx, s.Name)
	switch {
	case err != nil:
		return err
	case s.Action == MakeFolder && to.isFolder(), s.Action == Delete && !to.exists:
		return nil
	case s.Action == MakeFolder:
		return r.to.Volume.Mkdir(ctx, r.to.at(s.Name))
	case s.Action == Delete:
		if err := cmp.Or(r.from.still(ctx, s.Name, s.from), r.to.still(ctx, s.Name, s.to)); err != nil {
			return err
		}
		return r.to.Volume.Remove(ctx, r.to.at(s.Name))
	case !to.same(s.to):
		if to.isFile() && to.size == s.Size {
			if same, err := r.sameContent(ctx, s.Name); same || err != nil {
				return err
			}
		}
		return errChanged
	}
	content, err := r.from.Volume.Open(ctx, r.from.at(s.Name), 0)
	if err != nil {
		return err
	}
	defer content.Close()
	m := &meter{ctx: ctx, content: content, tell: progress}
	// Not in Replace's check, during which a volume may hold a lock.
	m.atEnd = func() error {
		if m.read != s.Size {
			return errChanged
		}
		return r.from.still(ctx, s.Name, s.from)
	}
	// A private file stays private, and no other server decides who may write here.
	copied := volume.Content{Reader: m, Mode: s.from.mode&^0o022 | 0o600}
	return r.to.Volume.Replace(ctx, r.to.at(s.Name), copied, func() error { return r.to.still(ctx, s.Name, s.to) })
}

// still is the last check before something is changed.
func (p Place) still(ctx context.Context, name string, planned stamp) error {
	now, err := p.stamp(ctx, name)
	if err == nil && !now.same(planned) {
		return errChanged
	}
	return cmp.Or(err, ctx.Err())
}
