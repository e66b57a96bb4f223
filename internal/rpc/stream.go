package rpc

import (
	"errors"
	"io"

	"google.golang.org/grpc"
)

// Each hands each message of a stream to use, until the stream ends or use fails.
func Each[T any](stream grpc.ServerStreamingClient[T], use func(*T) error) error {
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(message)
		}
		if err != nil {
			return err
		}
	}
}
