package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"

	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/capability"
	"github.com/cohelm/cohelm/internal/volume"
)

// largestRange is the most that the person reads in one call.
const largestRange = 4 << 20

type readArgs struct {
	pathArgs
	Line     int    `json:"line,omitempty" jsonschema:"start at this line" range:"1..1000000000"`
	Offset   int64  `json:"offset,omitempty" jsonschema:"start at this byte"`
	Length   int64  `json:"length,omitempty" jsonschema:"bytes; up to 29500"`
	Encoding string `json:"encoding,omitempty" enum:"text,base64"`
}

// Content is a range of a file.
type Content struct {
	Entry
	// Hash is for expect. It comes with the range at the file's start.
	Hash   string `json:"hash,omitempty"`
	Offset int64  `json:"offset"`
	// Next is the offset of the rest, or zero at the end.
	Next int64 `json:"next"`
	// Text is as stored, with its line ends. Where the range is not UTF-8, Binary is set in its place.
	Text   string `json:"text"`
	Binary bool   `json:"binary,omitempty"`
	// Bytes stands for Text with the encoding base64.
	Bytes []byte `json:"bytes,omitempty"`
}

func (s *Service) addReading(r *capability.Registry) {
	declare(r, capability.Spec{
		Path: "files.read", Needs: access.FilesRead, Or: access.Download, Listed: true,
		Summary: "Read a granted file, or one that you saved. capability_call files.list shows the handles.",
		Details: "Text is UTF-8; anything else is read as base64. A file that this client saved or downloaded needs no grant, and no files.read.",
	}, s.read)
}

func (s *Service) read(ctx context.Context, call *capability.Call, a readArgs) (capability.Reply, error) {
	l, err := s.toRead(ctx, call, a.Path)
	if err != nil {
		return capability.Reply{}, err
	}
	defer l.Close()
	if a.Offset < 0 || a.Length < 0 || a.Offset > 0 && a.Line > 0 {
		return capability.Reply{}, invalid("offset and length cannot be negative, and offset does not go with line").Then("say in one way where to start")
	}
	c := Content{Offset: a.Offset}
	if c.Entry, err = l.entry(ctx); errors.Is(err, fs.ErrNotExist) {
		s.seen.note(call, l, absent.hash)
	} else if err == nil && c.Kind != File {
		err = volume.ErrNotFile
	}
	// Hashing at each later range would read the file as many times as it has ranges.
	var whole state
	if err == nil && (a.Offset == 0 || !call.Person && s.seen.hash(call, l) == "") {
		whole, err = l.state(ctx, true)
	}
	if err == nil && a.Line > 1 {
		c.Offset, err = l.startOf(ctx, a.Line)
	}
	if err != nil {
		return capability.Reply{}, err
	}
	length, data := a.length(call), whole.data
	if data != nil {
		c.Size, data = whole.size, data[min(c.Offset, whole.size):min(c.Offset+length, whole.size)]
	} else if data, err = l.read(ctx, c.Offset, length); err != nil {
		return capability.Reply{}, err
	}
	if c.Hash = whole.hash; c.Hash != "" {
		s.seen.note(call, l, c.Hash)
	}
	return c.reply(data, a.Encoding == "base64", call.Person), nil
}

func (a readArgs) length(call *capability.Call) int64 {
	if call.Person {
		return max(min(cmp.Or(a.Length, largestRange), largestRange), a.least())
	}
	usual, most := int64(capability.DefaultChars-capability.Margin), int64(capability.MaxChars-capability.Margin)
	if a.Encoding == "base64" {
		usual, most = usual/4*3, most/4*3
	}
	return max(min(cmp.Or(a.Length, usual), most), a.least())
}

// least leaves room for a whole character, wherever the range starts.
func (a readArgs) least() int64 {
	if a.Encoding == "base64" {
		return 1
	}
	return 2 * utf8.UTFMax
}

// startOf returns the offset of a line, or of the file's end if it has fewer.
func (l *location) startOf(ctx context.Context, line int) (offset int64, err error) {
	content, err := l.Open(ctx, l.name, 0)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	for r := bufio.NewReaderSize(content, 64<<10); line > 1; {
		part, err := r.ReadSlice('\n')
		switch offset += int64(len(part)); {
		case err == nil:
			line--
		case errors.Is(err, io.EOF):
			return offset, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return 0, err
		}
	}
	return offset, nil
}

func (c Content) reply(data []byte, raw, dataOnly bool) capability.Reply {
	var reply capability.Reply
	if raw {
		c.Bytes = data
	} else if data = c.whole(data); isText(data) {
		c.Text = string(data)
	} else {
		c.Binary = true
		return capability.Reply{Head: fmt.Sprintf("%d bytes that are not UTF-8 text", c.Size), Notes: []string{"encoding=base64 reads them"}, Data: c}
	}
	end := c.Offset + int64(len(data))
	reply.Head = fmt.Sprintf("bytes %d-%d of %d", c.Offset, end, c.Size)
	if c.Hash != "" {
		reply.Head += " · hash " + c.Hash
	}
	if end < c.Size && len(data) > 0 {
		c.Next, reply.Notes = end, []string{fmt.Sprint("more: offset=", end)}
	}
	if reply.Data = c; !dataOnly {
		reply.Untrusted = c.Text + base64.StdEncoding.EncodeToString(c.Bytes)
		if text := normal(c.Text); capability.Visible(text) != text {
			reply.Notes = append(reply.Notes, "invisible characters are left out: files.edit keeps them, and files.write would not")
		}
	}
	return reply
}

// whole trims a range to whole characters, and to whole lines if it has any and the file goes on.
func (c *Content) whole(data []byte) []byte {
	for n := 1; n < utf8.UTFMax && c.Offset > 0 && len(data) > 0 && !utf8.RuneStart(data[0]); n++ {
		data, c.Offset = data[1:], c.Offset+1
	}
	if c.Offset+int64(len(data)) >= c.Size {
		return data
	}
	if at := bytes.LastIndexByte(data, '\n'); at >= 0 {
		return data[:at+1]
	}
	for at := len(data) - 1; at >= max(len(data)-utf8.UTFMax, 0); at-- {
		if utf8.RuneStart(data[at]) && !utf8.FullRune(data[at:]) {
			return data[:at]
		}
	}
	return data
}
