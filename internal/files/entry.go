package files

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/cohelm/cohelm/internal/capability"
)

// A Kind says what stands at a path.
type Kind string

// The kinds. Other is a device, pipe or socket. Only a grant is Remote, and only a version Absent.
const (
	File   Kind = "file"
	Folder Kind = "folder"
	Link   Kind = "link"
	Other  Kind = "other"
	Remote Kind = "remote"
	Absent Kind = "absent"
)

func kindOf(info fs.FileInfo) Kind {
	switch mode := info.Mode(); {
	case mode.IsRegular():
		return File
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Link
	}
	return Other
}

// An Entry describes a file or folder.
type Entry struct {
	Name string `json:"name"`
	// Path is what the caller passes for it.
	Path     string    `json:"path"`
	Kind     Kind      `json:"kind"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified,omitzero"`
	// Mode is as ls writes it.
	Mode string `json:"mode,omitempty"`
}

// An item is what is kept of a folder's entry between pages.
type item struct {
	name     string
	kind     Kind
	size     int64
	modified time.Time
	mode     fs.FileMode
}

func itemOf(info fs.FileInfo) item {
	return item{info.Name(), kindOf(info), info.Size(), info.ModTime(), info.Mode()}
}

func (i item) at(path string) Entry {
	e := Entry{Name: i.name, Path: path, Kind: i.kind, Modified: i.modified.UTC(), Mode: i.mode.String()}
	if i.kind == File {
		e.Size = i.size
	}
	return e
}

// line words the entry under a name.
func (e Entry) line(name string) string {
	switch name = spell(name); e.Kind {
	case Folder:
		return name + "/"
	case File:
		return fmt.Sprintf("%s (%d bytes)", name, e.Size)
	}
	return fmt.Sprintf("%s (%s)", name, e.Kind)
}

// spell quotes a name that would not show as it is, or would pass for two.
func spell(name string) string {
	if capability.Visible(name) != name || strings.ContainsAny(name, "\n\t\"") || strings.TrimSpace(name) != name {
		return strconv.Quote(name)
	}
	return name
}
