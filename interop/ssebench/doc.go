// Package ssebench compares a toolcall.Stream with the official OpenAI and
// Anthropic SDKs on the same event streams. It holds only benchmarks:
//
//	go test -bench . ./ssebench
package ssebench
