package vault

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"sync"
	"time"

	"github.com/cohelm/cohelm/internal/capability"
)

const (
	// PieceBytes is how much of a file fits in one call.
	PieceBytes = 512 << 10
	maxExport  = 50 << 20
	maxBackup  = maxContents + 1<<20
	// maxUploads are kept, each for uploadLife. The oldest goes first.
	maxUploads = 4
	uploadLife = 15 * time.Minute
)

// uploads hold files that are too large for one call, in memory alone.
type uploads struct {
	mu  sync.Mutex // guards all, and their data
	all []*upload
}

type upload struct {
	id, kind string
	data     []byte
}

var errNoUpload = capability.Fail(capability.NotFound, "the file is no longer held").Then("choose it again")

// UploadArgs are those of vault.upload, whose answer is the upload's id.
type UploadArgs struct {
	Upload string `json:"upload,omitempty" jsonschema:"left out for the first piece"`
	Kind   string `json:"kind" enum:"export,backup"`
	Data   string `json:"data" secret:"true" jsonschema:"base64"`
}

func (v *Vault) upload(_ context.Context, _ *capability.Call, a UploadArgs) (capability.Reply, error) {
	piece, err := base64.StdEncoding.DecodeString(a.Data)
	if err != nil {
		return capability.Reply{}, invalid("data is not base64").Then("encode it")
	}
	if a.Upload == "" {
		a.Upload = v.uploads.begin(a.Kind)
	}
	if err := v.uploads.extend(a.Upload, piece); err != nil {
		v.uploads.drop(a.Upload)
		return capability.Reply{}, err
	}
	return capability.Reply{Data: a.Upload}, nil
}

type discardArgs struct {
	Upload string `json:"upload"`
}

func (v *Vault) discard(_ context.Context, _ *capability.Call, a discardArgs) (capability.Reply, error) {
	v.uploads.drop(a.Upload)
	return capability.Reply{}, nil
}

func (u *uploads) begin(kind string) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	id := rand.Text()
	u.all = append(slices.Delete(u.all, 0, max(len(u.all)+1-maxUploads, 0)), &upload{id: id, kind: kind})
	time.AfterFunc(uploadLife, func() { u.drop(id) })
	return id
}

func (u *uploads) findLocked(id string) *upload {
	if i := slices.IndexFunc(u.all, func(one *upload) bool { return one.id == id }); i >= 0 {
		return u.all[i]
	}
	return nil
}

func (u *uploads) extend(id string, piece []byte) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	one := u.findLocked(id)
	if one == nil {
		return errNoUpload
	}
	if limit := map[string]int{"export": maxExport, "backup": maxBackup}[one.kind]; len(one.data)+len(piece) > limit {
		return capability.Fail(capability.LimitReached, "the file is over %d MB", limit>>20).Then("check that it is the %s that you meant", one.kind)
	}
	one.data = append(one.data, piece...)
	return nil
}

func (u *uploads) read(id, kind string) ([]byte, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if one := u.findLocked(id); one != nil && one.kind == kind {
		return one.data, nil
	}
	return nil, errNoUpload
}

func (u *uploads) drop(id string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.all = slices.DeleteFunc(u.all, func(one *upload) bool { return one.id == id })
}

func (u *uploads) clear() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.all = nil
}
