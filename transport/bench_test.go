package transport_test

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/toolcall/toolcall/transport"
)

// A cappedReader gives at most size bytes a read.
type cappedReader struct {
	io.Reader
	size int
}

func (r cappedReader) Read(buf []byte) (int, error) {
	return r.Reader.Read(buf[:min(len(buf), r.size)])
}

// BenchmarkTextEvent reports all that the transport adds to a reply of 2,000
// one-word events, the request included, for each event. They arrive in a burst,
// or as from a live model, one a read.
func BenchmarkTextEvent(b *testing.B) {
	const events = 2000
	for _, api := range []string{chatPath, anthropicPath} {
		shape := streamShapes[api]
		event := fmt.Sprintf(shape.text, " word")
		response, request := shape.opening+strings.Repeat(event, events)+shape.closing, requestFor(api, true, "")
		for _, arrival := range []struct {
			name string
			size int
		}{{"burst", len(response)}, {"live", len(event)}} {
			b.Run(path.Base(api)+"/"+arrival.name, func(b *testing.B) {
				through := transport.New(roundTripFunc(func(*http.Request) (*http.Response, error) {
					return respond(http.StatusOK, cappedReader{strings.NewReader(response), arrival.size}), nil
				}), transport.Options{})
				if _, got, err := post(through, api, request); err != nil || strings.Count(got, " word") != events {
					b.Fatalf("%v: %.300s", err, got)
				}
				b.SetBytes(int64(len(response)))
				b.ReportAllocs()
				b.ResetTimer()
				for range b.N {
					resp, _ := through.RoundTrip(newPost(api, request))
					io.Copy(io.Discard, resp.Body)
					resp.Body.Close()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
			})
		}
	}
}
