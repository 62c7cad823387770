package toolcall

import (
	"cmp"
	"fmt"

	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/schema"
)

// Options configures [Parse], a [Parser] or a [Stream]. The zero value reads the
// default formats, accepts any tool name and infers types from spelling.
type Options struct {
	// Tools declares the tools. Their schemas decide the arguments' types, and
	// calls are checked against them.
	Tools *Toolset

	// Formats lists the built-in formats to read. Nil means [DefaultFormats];
	// an empty list means none.
	Formats []Format

	// Dialects adds up to 12 call syntaxes of your own, where a wrapper counts as
	// one more. They are tried before the built-in ones.
	Dialects []Dialect

	// Strict fails a call that needs any [Repair].
	Strict bool

	// DefaultTool turns on JSON mode: an object that opens the reply, or stands
	// in a JSON code block, is the arguments of this tool.
	DefaultTool string

	// Thinking starts the reply inside thinking, for chat templates that write
	// the opening tag themselves.
	Thinking bool

	// Unwrap runs the calls in any code block that begins with one. Without it
	// only a block that opens the reply, or has a label such as tool_call, runs.
	Unwrap bool

	// Stop says how the text ended where nothing else does: in [Parse], in
	// [Parser.Close], and in a [Stream] of plain text.
	Stop Stop

	// MaxDepth limits the nesting of arguments; a deeper call fails. Zero means
	// 128, and the most is 10,000.
	MaxDepth int

	// MaxCallBytes limits one call, or one stretch of input that may yet become
	// one. Past it, parsing stops with [ErrLimit]. Zero means 16 MiB, and the
	// most is 256 MiB.
	MaxCallBytes int

	// NewID makes the id of a call that has none. Nil means "call_" and random letters.
	NewID func() string

	// Protocol says what a [Stream] reads. The zero value recognises any
	// provider's response, or plain text.
	Protocol Protocol

	// MaxEventBytes limits one event, or one JSON body, of a [Stream]. Past it,
	// the stream stops with [ErrLimit]. Zero means 32 MiB.
	MaxEventBytes int

	// ReadPayload, if set, reads the JSON payloads of a [Stream] that no built-in
	// protocol does. The event's name may be empty; data is valid JSON, borrowed
	// until the function returns. An error ends the stream.
	ReadPayload func(event string, data []byte) (Piece, error)
}

const (
	defaultMaxDepth     = 128
	defaultMaxCallBytes = 16 << 20
	// encoding/json reads nothing deeper than this.
	largestMaxDepth = 10000
	// Even with every byte escaped, such a call's size fits an Event.
	largestMaxCallBytes = 256 << 20
)

// config is Options as a Parser uses them.
type config struct {
	tools    *schema.Set
	set      *dialect.Set
	selected dialect.Mask
	invalid  error

	defaultTool        string
	newID              func() string
	maxDepth, maxBytes int
	defaultStop        Stop
	strict, unwrap     bool
	startInThinking    bool
	isShadow           bool // see Parser.onlyCallsHeld
}

func (c *config) init(o *Options) {
	*c = config{
		tools: (*schema.Set)(o.Tools), defaultTool: o.DefaultTool, newID: o.NewID,
		maxDepth: cmp.Or(o.MaxDepth, defaultMaxDepth), maxBytes: cmp.Or(o.MaxCallBytes, defaultMaxCallBytes),
		defaultStop: o.Stop, strict: o.Strict, unwrap: o.Unwrap, startInThinking: o.Thinking,
	}
	var err error
	if c.set, c.selected, err = o.grammar(); err == nil {
		err = c.check()
	}
	if err != nil {
		c.invalid = fmt.Errorf("%w: %v", ErrOptions, err)
	}
}

func (c *config) check() error {
	switch {
	case c.maxDepth < 0 || c.maxDepth > largestMaxDepth:
		return fmt.Errorf("MaxDepth is %d, not between 1 and %d", c.maxDepth, largestMaxDepth)
	case c.maxBytes < 0 || c.maxBytes > largestMaxCallBytes:
		return fmt.Errorf("MaxCallBytes is %d, not between 1 and %d", c.maxBytes, largestMaxCallBytes)
	case c.defaultTool == "":
		return nil
	case c.selected&dialect.JSONBit == 0:
		return fmt.Errorf("a default tool needs the format %q", FormatJSON)
	}
	name := []byte(c.defaultTool)
	tool, _ := c.tools.Find(name)
	switch {
	case tool != nil:
		c.defaultTool = tool.Name
	case c.tools != nil:
		return fmt.Errorf("the default tool %q is not among the tools", c.defaultTool)
	case !schema.ValidName(name):
		return fmt.Errorf("the default tool %q is not a valid name", c.defaultTool)
	}
	return nil
}

// A Format is a way to write a call. docs/formats.md describes each.
type Format string

// The formats that are read by default.
const (
	FormatCompact  Format = "compact"  // <call>name args</call>
	FormatInvoke   Format = "invoke"   // <invoke name="…"><parameter name="…">, also MiniMax and DeepSeek DSML
	FormatJSON     Format = "json"     // an envelope in a code block, or opening the reply
	FormatHermes   Format = "hermes"   // Hermes, Qwen 2.5 and 3, Granite
	FormatQwen     Format = "qwen"     // Qwen3-Coder, Qwen 3.5, Nemotron
	FormatGLM      Format = "glm"      // GLM 4.5 and later
	FormatChatMD   Format = "chatmd"   // chat.md's prompt
	FormatDeepSeek Format = "deepseek" // DeepSeek V3, R1 and V3.1
	FormatKimi     Format = "kimi"     // Kimi K2
	FormatMistral  Format = "mistral"  // Mistral, Devstral, Ministral
	FormatLlama    Format = "llama"    // Llama 3.1 to 3.3
	FormatGemma    Format = "gemma"    // Gemma 4, FunctionGemma
)

// The formats that can look like prose, and so are read only when asked for.
const (
	FormatTags     Format = "tags"     // a tool's name as the tag, as in Cline; needs a toolset
	FormatPythonic Format = "pythonic" // [f(a=1)], as in Llama 3.2 and 4
	FormatHarmony  Format = "harmony"  // gpt-oss
)

// FormatNative marks a call that came through a provider's own tool calling.
const FormatNative Format = "native"

// Stop says how a reply ended, which decides whether a call that lacks its
// closing tag may run.
type Stop uint8

// The ways a reply ends.
const (
	StopUnknown   Stop = iota // not known: the safe reading
	StopEnd                   // the model finished, or met a stop sequence
	StopLength                // cut short, as by a token limit
	StopToolCalls             // the model finished in order to call tools
	StopFiltered              // cut short by a content filter or a refusal
)

var stopNames = [...]string{"unknown", "end", "length", "tool_calls", "filtered"}

// String returns "unknown", "end", "length", "tool_calls" or "filtered".
func (s Stop) String() string {
	if int(s) >= len(stopNames) {
		return fmt.Sprintf("Stop(%d)", uint8(s))
	}
	return stopNames[s]
}

// normal reports whether the model ended the reply itself.
func (s Stop) normal() bool { return s == StopEnd || s == StopToolCalls }
