module github.com/toolcall/toolcall

go 1.23

require (
	github.com/google/go-cmp v0.7.0
	github.com/tidwall/gjson v1.21.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
)
