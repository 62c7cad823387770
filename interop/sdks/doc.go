// Package sdks proves package transport with the real clients: openai-go,
// anthropic-sdk-go and go-openai, against a scripted server that knows only text.
// Its examples take tools from an MCP server and from a Go struct.
package sdks
