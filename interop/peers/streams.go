package main
import ("io";"regexp")
func printStreams(out io.Writer, e effort, filter *regexp.Regexp) error { return nil }
