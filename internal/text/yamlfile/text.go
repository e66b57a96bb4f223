package yamlfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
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

// Text returns a text file's content as UTF-8 with \n line ends and no byte
// order mark, whichever Unicode encoding it was saved in. A legacy code page is
// refused, since its bytes do not say which one it is, and so is a Git LFS pointer.
func Text(name string, data []byte) (string, error) {
	if wide := wideEncoding(data); wide != nil {
		if len(data)%2 != 0 {
			return "", halfCharacter(name)
		}
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return "", Pos{name, 1}.Errorf("%w; save the file as UTF-8", err)
		}
	}
	text := strings.TrimLeft(string(data), "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if strings.HasPrefix(text, LFSPointer) {
		return "", fmt.Errorf("%s %s", name, LFSAdvice)
	}
	if err := CheckText(Pos{name, 1}, text); err != nil {
		return "", err
	}
	return text, nil
}

// Stream is [Text] for a file that may not fit in memory. It leaves byte order
// marks and line ends as they are, and [CheckText] to the caller.
func Stream(name string, file fs.File) (io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	in := bufio.NewReader(file)
	head, err := in.Peek(len(LFSPointer))
	switch wide := wideEncoding(head); {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(head) == LFSPointer:
		return nil, fmt.Errorf("%s %s", name, LFSAdvice)
	case wide == nil:
		return in, nil
	case info.Size()%2 != 0:
		return nil, halfCharacter(name)
	default:
		return wide.NewDecoder().Reader(in), nil
	}
}

func halfCharacter(name string) error {
	return fmt.Errorf("%s is UTF-16 that ends inside a character, so it was cut short or added to as UTF-8; save it again", name)
}

// CheckText refuses what is not UTF-8 text, in a part of a file that begins at start.
func CheckText(start Pos, text string) error {
	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return nil
	}
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			at := Pos{start.File, start.Line + strings.Count(text[:i], "\n")}
			if !utf8.FullRuneInString(text[i:]) {
				return at.Errorf("the file ends inside a character, so it is cut short or not UTF-8; save the file as UTF-8")
			}
			return at.Errorf("byte 0x%02X is not UTF-8 text; save the file as UTF-8", text[i])
		}
	}
	return nil
}

// wideEncoding tells UTF-16 and UTF-32 by the byte order mark, or as YAML does,
// by the zero bytes of a first character that is ASCII.
func wideEncoding(data []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case len(data) < 2:
		return nil
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
