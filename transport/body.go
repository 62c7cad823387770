package transport

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/toolcall/toolcall"
)

// maxBytes limits all that is held whole: a request, an unstreamed response, an
// event, and the text of a reply. Compressed data counts as it expands.
const maxBytes = 32 << 20

var errTooLarge = fmt.Errorf("%w: a body, event or reply is larger than %d MiB", toolcall.ErrLimit, maxBytes>>20)

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// readRequest closes the body, and returns it as it was sent and as plain text.
// The latter is nil if it cannot be decoded, which is for the server to judge.
func readRequest(req *http.Request) (sent, plain []byte, err error) {
	defer req.Body.Close()
	if req.ContentLength > maxBytes {
		return nil, nil, errTooLarge
	}
	if sent, err = readAll(req.Body); err != nil || req.Header.Get("Content-Encoding") == "" {
		return sent, sent, err
	}
	if plain, err = readDecoded(req.Header, bytes.NewReader(sent)); err != nil && !errors.Is(err, errTooLarge) {
		return sent, nil, nil
	}
	return sent, plain, err
}

func readDecoded(header http.Header, body io.Reader) ([]byte, error) {
	plain, err := decode(header, body)
	if err != nil {
		return nil, err
	}
	return readAll(plain)
}

func decode(header http.Header, body io.Reader) (io.Reader, error) {
	switch encoding := strings.ToLower(header.Get("Content-Encoding")); encoding {
	case "", "identity":
		return body, nil
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	default:
		return nil, fmt.Errorf("%w: it has the encoding %.40q, which was not asked for", toolcall.ErrProtocol, encoding)
	}
}

// withBody returns a copy of req that sends body.
func withBody(ctx context.Context, req *http.Request, body []byte) *http.Request {
	out := req.Clone(ctx)
	out.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	out.Body, _ = out.GetBody()
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	return out
}

// forgetBody removes the headers that describe the bytes of a body that is being replaced.
func forgetBody(header http.Header) {
	for _, name := range []string{"Content-Length", "Content-Encoding", "Content-Md5", "Content-Digest", "Digest", "Etag"} {
		header.Del(name)
	}
}

// replaceBody returns a copy of resp with another body, whose length is -1 if unknown.
func replaceBody(resp *http.Response, body io.ReadCloser, length int) *http.Response {
	out := *resp
	if out.Header = resp.Header.Clone(); out.Header == nil {
		out.Header = http.Header{}
	}
	forgetBody(out.Header)
	out.Body, out.ContentLength, out.Trailer = body, int64(length), nil
	if length >= 0 {
		out.TransferEncoding = nil
		out.Header.Set("Content-Length", strconv.Itoa(length))
	}
	return &out
}

func withBytes(resp *http.Response, body []byte) *http.Response {
	return replaceBody(resp, io.NopCloser(bytes.NewReader(body)), len(body))
}

// refusal answers a request without sending it.
func refusal(req *http.Request, status int, body []byte) *http.Response {
	return withBytes(&http.Response{
		Status: fmt.Sprint(status, " ", http.StatusText(status)), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {"application/json"}}, Request: req,
	}, body)
}
