package transfer

import (
	"context"
	"errors"
	"io"
)

// errChanged stops a transfer that would do something other than what was planned.
var errChanged = errors.New("it has changed since the transfer was planned")

// A meter counts what is read, and stops when ctx ends, which a local file would not.
type meter struct {
	ctx     context.Context
	content io.Reader
	read    int64
	tell    func(read int64)
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.content.Read(p)
	if m.read += int64(n); m.tell != nil {
		m.tell(m.read)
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
		if err := r.asPlanned(ctx, s); err != nil {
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
	return r.to.Volume.Replace(ctx, r.to.at(s.Name), m, func() error {
		if m.read != s.Size {
			return errChanged
		}
		return r.asPlanned(ctx, s)
	})
}

// asPlanned is the last check before something is changed.
func (r route) asPlanned(ctx context.Context, s Step) error {
	from, err := r.from.stamp(ctx, s.Name)
	if err != nil {
		return err
	}
	to, err := r.to.stamp(ctx, s.Name)
	if err == nil && (!from.same(s.from) || !to.same(s.to)) {
		return errChanged
	}
	return errors.Join(err, ctx.Err())
}
