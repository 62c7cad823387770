// Command peers measures toolcall beside Ollama's parsers, a plain copy and the
// official SDKs' stream readers, in one run, and prints Markdown tables.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/toolcall/toolcall/internal/replytest"
)

var workloads = []replytest.Workload{
	replytest.Prose(), replytest.Markdown(), replytest.AgentTurn(), replytest.SmallCalls(),
	replytest.OneCall(100), replytest.OneCall(1024),
}

// An effort says how long to measure.
type effort struct {
	rounds   int
	round    time.Duration
	patience time.Duration // for one reply, after which a peer is given up on
}

func main() {
	e := effort{round: 2 * time.Millisecond}
	flag.IntVar(&e.rounds, "rounds", 40, "measure each side in `n` rounds, and keep its best")
	flag.DurationVar(&e.patience, "patience", 10*time.Second, "give up on a peer that takes longer than this for one reply")
	only := flag.String("only", "", "measure only the rows whose names match this `regexp`")
	all := flag.Bool("all", false, "list every peer, not only the fastest")
	flag.Parse()
	filter, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler)) // some peers log
	fmt.Printf("%s, %s/%s, %d CPUs\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if err := errors.Join(printParsers(os.Stdout, e, filter, *all), printStreams(os.Stdout, e, filter)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A side is one contestant on one input.
type side struct {
	run  func() error
	best time.Duration
	err  error
}

// race measures the sides in turn, round after round, so that a slow spell of
// the machine's falls on all alike.
func (e effort) race(sides ...*side) {
	for round := range e.rounds {
		for _, s := range sides {
			if s.err != nil || time.Duration(round+1)*s.best > time.Second {
				continue
			}
			start, runs := time.Now(), 0
			for batch := 1; runs == 0 || s.err == nil && time.Since(start) < e.round; batch *= 2 {
				for i := 0; i < batch && s.err == nil; i++ {
					s.err = s.run()
				}
				runs += batch
			}
			if each := time.Since(start) / time.Duration(runs); s.best == 0 || each < s.best {
				s.best = each
			}
		}
	}
}

// parsing returns a side that fails unless the parser gives the workload's calls.
func (e effort) parsing(p parser, w replytest.Workload, chunks []string) *side {
	s := &side{}
	start := time.Now()
	deadline := start.Add(e.patience)
	calls, err := p(chunks, deadline)
	s.best = time.Since(start)
	var want []string
	for _, call := range w.Calls {
		want = append(want, describe(call.Name, []byte(call.JSON())))
	}
	if s.err = err; err == nil && calls != nil && !slices.Equal(calls(), want) {
		s.err = errors.New("wrong calls")
	}
	deadline = deadline.Add(24 * time.Hour)
	s.run = func() error { _, err := p(chunks, deadline); return err }
	return s
}

// A match is a peer and toolcall on the same bytes.
type match struct {
	peer
	theirs, ours, copying *side
	chunks, bytes         int
}

func printParsers(out io.Writer, e effort, filter *regexp.Regexp, all bool) error {
	fmt.Fprintln(out, "| Workload | Chunks | Fastest peer | Peer | toolcall | Faster by | ns a chunk | MB/s | × copy |")
	fmt.Fprintln(out, "|---|---|---|--:|--:|--:|--:|--:|--:|")
	for _, w := range workloads {
		for _, size := range []int{4, 64, 0} {
			chunking := map[int]string{4: "4 B", 64: "64 B", 0: "whole"}[size]
			if !filter.MatchString(w.Name + " " + chunking) {
				continue
			}
			matches, err := e.matches(w, size)
			if err != nil {
				return err
			}
			if !all {
				matches = matches[:1]
			}
			for _, m := range matches {
				fmt.Fprintf(out, "| %s | %s | %s\n", w.Name, chunking, m.cells(size))
			}
		}
	}
	return nil
}

// matches returns every peer's match, the fastest peer's first.
func (e effort) matches(w replytest.Workload, size int) ([]match, error) {
	var matches []match
	var sides []*side
	for _, p := range peers {
		reply := spell(w, p.syntax)
		chunks := replytest.Chunks(reply, size)
		m := match{p, e.parsing(p.parse, w, chunks), e.parsing(ours, w, chunks), e.parsing(copying, w, chunks), len(chunks), len(reply)}
		if m.ours.err != nil {
			return nil, fmt.Errorf("toolcall on %s as %s: %w", w.Name, p.syntax, m.ours.err)
		}
		matches, sides = append(matches, m), append(sides, m.theirs, m.ours, m.copying)
	}
	e.race(sides...)
	for _, m := range matches {
		if m.theirs.err != nil {
			m.theirs.best = time.Hour
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return int(a.theirs.best - b.theirs.best) })
	return matches, nil
}

func (m match) cells(size int) string {
	theirs, faster, perChunk := brief(m.theirs.best), ratio(m.theirs.best, m.ours.best)+"×", ""
	if m.theirs.err != nil {
		theirs, faster = fmt.Sprintf("%.20s", m.theirs.err), ""
	}
	if size > 0 {
		perChunk = fmt.Sprintf("%.1f", float64(m.ours.best)/float64(m.chunks))
	}
	return fmt.Sprintf("%s | %s | %s | %s | %s | %.0f | %s |", m.name, theirs, brief(m.ours.best), faster, perChunk,
		float64(m.bytes)/m.ours.best.Seconds()/1e6, ratio(m.ours.best, m.copying.best))
}

func ratio(a, b time.Duration) string {
	r := float64(a) / float64(b)
	if r >= 100 {
		return fmt.Sprintf("%.0f", r)
	}
	return fmt.Sprintf("%.1f", r)
}

// brief rounds to three digits.
func brief(d time.Duration) string {
	unit := time.Nanosecond
	for d >= 1000*unit {
		unit *= 10
	}
	return d.Round(unit).String()
}
