package rpc

import "runtime"

// GrowStack gives a new goroutine a stack with room for a Frame, an array of bytes.
// Otherwise a call makes it double at its deepest, where moving it costs more than the call.
//
//go:noinline
func GrowStack[Frame any]() {
	var frame Frame
	runtime.KeepAlive(&frame)
}
