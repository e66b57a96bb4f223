package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// object is JSON on its way out.
type object = map[string]any

// text returns a JSON string's text, nothing for null, and any other value as it
// was written, so that 2.0 stays 2.0.
func text(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}

func readBody(r *http.Request) ([]byte, error) {
	// The stated length saves growing the buffer, and is trusted only so far.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 1<<20)+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	if limit, over := errors.AsType[*http.MaxBytesError](err); over {
		size := fmt.Sprint(limit.Limit>>10, " KiB")
		if limit.Limit >= 1<<20 {
			size = fmt.Sprint(limit.Limit>>20, " MiB")
		}
		return nil, refuse(tooLarge, "the request is larger than %s; send less", size)
	}
	if err != nil {
		return nil, refuse(badRequest, "cannot read the request: %v", err)
	}
	return body.Bytes(), nil
}

// readJSON refuses unknown fields: a misspelt one would otherwise be scored.
func readJSON(r *http.Request, into any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if !utf8.Valid(body) || !json.Valid(body) {
		return refuse(badRequest, "the body must be one JSON object, in UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return refuse(badRequest, "cannot read the body: %v", err)
	}
	return nil
}

// writeProto writes reply, or returns err.
func writeProto(w http.ResponseWriter, reply proto.Message, err error) error {
	if err != nil {
		return err
	}
	data, err := encodeProto(reply)
	if err == nil {
		writeEncoded(w, data)
	}
	return err
}

// encodeProto returns a line without the spaces that protojson puts in at random.
func encodeProto(message proto.Message) ([]byte, error) {
	data, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(message)
	if err != nil {
		return nil, err
	}
	line := bytes.NewBuffer(make([]byte, 0, len(data)+1))
	err = json.Compact(line, data)
	return append(line.Bytes(), '\n'), err
}

// writeError uses OpenAI's shape everywhere but under anthropic_url.
func writeError(w http.ResponseWriter, r *http.Request, err error) {
	f := failure(err)
	if f.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body := f.OpenAI()
	if token, inEpisode := strings.CutPrefix(r.URL.Path, episodesPath); inEpisode {
		if _, path, _ := strings.Cut(token, "/"); strings.HasPrefix("/"+path, anthropicPath) {
			body = f.Anthropic()
		}
	}
	writeJSON(w, f.Status, body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the agent has left
}

// writeEncoded sends JSON that is ready, and states its length, which saves the client joining chunks.
func writeEncoded(w http.ResponseWriter, parts ...[]byte) {
	body := parts[0]
	if len(parts) > 1 { // each large write would be a system call
		joined := bodies.Get().(*bytes.Buffer)
		defer bodies.Put(joined)
		joined.Reset()
		for _, part := range parts {
			joined.Write(part)
		}
		body = joined.Bytes()
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // it fails only if the agent has left
}

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}
