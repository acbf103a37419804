package cluster

import (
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
		return appendLimited(append(frame, verbatim), *plain)
	case *[]byte:
		return appendLimited(append(frame, verbatim), *plain)
	}
	text, err := json.Marshal(&message)
	if err != nil {
		return nil, err
	}
	return appendLimited(frame, text)
}

func appendLimited[B string | []byte](frame []byte, body B) ([]byte, error) {
	if len(body) > MaxMessage {
		return nil, fmt.Errorf("%w: it has %d bytes", ErrTooLarge, len(body))
	}
	return append(frame, body...), nil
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
