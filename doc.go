// Package toolcall finds tool calls in a language model's text while it streams.
// It gives the right call, else an error that the model can act on, and never a
// wrong call that runs.
//
// There are three ways in. [Parse] takes a whole reply. A [Parser] is written to
// and calls back. A [Stream] reads a provider's response, such as an HTTP body.
// All take the same [Options], and no split of the input changes their result.
//
// # Events
//
// A reply becomes a sequence of [Event] values. Every byte is text, thinking,
// markup, a call or a failed call. While a call is being written, a call start
// and deltas show its progress; run a tool only on [EventCall].
//
// # Commitment
//
// An opener such as <call> is text until it commits, which takes a name or
// whatever else its format calls for. From then on the outcome is a [Call] or a
// [CallError], never text. A failed call is an event and no Go error, since the
// reply goes on. Calls that are only quoted, in a code span, a code block or
// thinking, do not run. Nor does a call that the reply's end cuts short.
//
// # Types and repairs
//
// A [Toolset] makes each tool's JSON Schema decide its arguments' types, so that
// 02134 stays a string where a string is declared. Where a model's slip has one
// sensible reading, the call runs and names the [Repair]; [Options.Strict]
// fails it instead.
//
// Package render writes the prompt that teaches the formats. Package transport
// gives the official SDKs native tool calls from a model that has none. The
// grammar is in docs/formats.md.
package toolcall
