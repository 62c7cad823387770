module github.com/toolcall/toolcall/interop

go 1.26.0

replace github.com/toolcall/toolcall => ../
