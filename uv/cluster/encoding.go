package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// A payload is JSON, or this byte and then a string or a []byte as it is. Builds must agree
// on that, as a restart puts new workers under the old primary.
const verbatim = 0

const maxPayload = MaxMessage + 1

func appendMessage[T any](frame []byte, message T) ([]byte, error) {
	switch plain := any(&message).(type) {
	case *string:
		return appendVerbatim(frame, *plain)
	case *[]byte:
		return appendVerbatim(frame, *plain)
	}
	buffer := bytes.NewBuffer(frame) // json.Marshal would make a copy for each message
	if err := json.NewEncoder(buffer).Encode(&message); err != nil {
		return nil, err
	}
	buffer.Truncate(buffer.Len() - len("\n"))
	return buffer.Bytes(), checkSize(buffer.Len() - len(frame))
}

func appendVerbatim[B string | []byte](frame []byte, body B) ([]byte, error) {
	if err := checkSize(len(body)); err != nil {
		return nil, err
	}
	return append(append(frame, verbatim), body...), nil
}

func checkSize(size int) error {
	if size > MaxMessage {
		return fmt.Errorf("%w: it has %d bytes", ErrTooLarge, size)
	}
	return nil
}

func decode[T any](payload []byte, message *T) error {
	if len(payload) > 0 && payload[0] == verbatim {
		switch plain := any(message).(type) {
		case *string:
			*plain = string(payload[1:])
		case *[]byte:
			*plain = slices.Clone(payload[1:])
		default:
			return fmt.Errorf("it was sent as a string or as bytes, not as a %T", *message)
		}
		return nil
	}
	return json.Unmarshal(payload, message)
}
