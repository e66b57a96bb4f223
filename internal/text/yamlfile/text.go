package yamlfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most bytes that a file of this package may have.
const MaxSize = 512 << 20

// A clone made without Git LFS has small pointer files in place of the large ones.
const (
	// LFSPointer is how such a file starts.
	LFSPointer = "version https://git-lfs.github.com/spec/"
	// LFSAdvice follows its name in a message.
	LFSAdvice = "is only a Git LFS pointer; run `git lfs pull` in its repository"
)

// Read returns the content of an open file, which errors call name. A file of
// more than limit bytes is refused unread, or if it is a pipe, at the limit.
func Read(name string, file fs.File, limit int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() <= limit {
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if size, err := data.ReadFrom(io.LimitReader(file, limit+1)); size <= limit {
			return data.Bytes(), err
		}
	}
	return nil, fmt.Errorf("%s is over the limit of %d MiB for such a file; check that it is the right one, or cut it down", name, limit>>20)
}

// ReadFile is [Read] for a path, up to [MaxSize].
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(path, file, MaxSize)
}

// ReadText is [Text] of [ReadFile].
func ReadText(path string) (string, error) {
	data, err := ReadFile(path)
	if err != nil {
		return "", err
	}
	return Text(path, data)
}

// Text returns a text file's content as UTF-8 with \n line ends and no byte
// order mark. It refuses what [Stream] and [CheckText] refuse.
func Text(name string, data []byte) (string, error) {
	in, err := Stream(name, bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	var decoded strings.Builder
	decoded.Grow(len(data))
	if _, err := io.Copy(&decoded, in); err != nil {
		return "", err
	}
	text := strings.TrimLeft(decoded.String(), "\ufeff") // a tool that keeps the mark as text adds a second
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if err := CheckText(Pos{name, 1}, text); err != nil {
		return "", err
	}
	// The decoder writes this in place of half a character of UTF-16.
	if strings.HasSuffix(text, "\ufffd") && !bytes.HasSuffix(data, []byte("\ufffd")) {
		return "", Pos{name, 1 + strings.Count(text, "\n")}.Errorf(cutShort)
	}
	return text, nil
}

// Stream reads a file as UTF-8, or as UTF-16 if a byte order mark says so; bytes
// alone do not tell any other encoding. It refuses a Git LFS pointer, and leaves
// line ends and [CheckText] to the caller.
func Stream(name string, file io.Reader) (io.Reader, error) {
	in := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	head, err := in.Peek(len(LFSPointer))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(head) == LFSPointer {
		return nil, fmt.Errorf("%s %s", name, LFSAdvice)
	}
	return in, nil
}

const cutShort = "the file ends inside a character, so it is cut short or not UTF-8; save the file as UTF-8"

// CheckText refuses what is not UTF-8 text, in a part of a file that begins at start.
func CheckText(start Pos, text string) error {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return nil
	}
	for i, r := range text {
		if r != 0 && (r != utf8.RuneError || strings.HasPrefix(text[i:], "\ufffd")) {
			continue
		}
		switch start.Line += strings.Count(text[:i], "\n"); {
		case r == 0:
			return start.Errorf("a zero byte is not text, so this may be UTF-32, or UTF-16 with no byte order mark; save the file as UTF-8")
		case !utf8.FullRuneInString(text[i:]):
			return start.Errorf(cutShort)
		}
		return start.Errorf("byte 0x%02X is not UTF-8 text; save the file as UTF-8", text[i])
	}
	return nil
}
