package balancer

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
)

// A reader takes an annotation's text as the controller does. Its result is equal for texts that
// mean the same, and its error completes a sentence that starts with the annotation's name.
type reader func(text string) (any, error)

// The schemes of a load balancer.
const (
	Internal       = "internal"
	InternetFacing = "internet-facing"
)

func anyText(text string) (any, error) { return text, nil }

func someText(text string) (any, error) {
	if text == "" {
		return nil, errors.New("must not be empty")
	}
	return text, nil
}

func oneOf(choices ...string) reader {
	return func(text string) (any, error) {
		if slices.Contains(choices, text) {
			return text, nil
		}
		last := len(choices) - 1
		err := fmt.Errorf("must be %s or %s", strings.Join(choices[:last], ", "), choices[last])
		if nearest, ok := nearmiss.Nearest(strings.TrimSpace(text), choices); ok {
			err = &nearMissError{err, nearest}
		}
		return nil, err
	}
}

// nearMissError is an error that knows which value was meant.
type nearMissError struct {
	error
	meant string
}

func scheme(text string) (any, error) { return oneOf(Internal, InternetFacing)(text) }

func integer(least, most int64) reader {
	return func(text string) (any, error) {
		number, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, errors.New("must be a whole number, with no unit")
		}
		if number < least || number > most {
			return nil, fmt.Errorf("must be from %d to %d", least, most)
		}
		return number, nil
	}
}

func boolean(text string) (any, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return nil, errors.New("must be true or false")
	}
	return on, nil
}

const (
	digits    = "0123456789"
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	lastPort  = 65535
)

func groupName(text string) (any, error) {
	const longest = 63
	if text == "" || len(text) > longest || strings.Trim(text, lowerCase+digits+"-.") != "" ||
		strings.Trim(text, "-.") != text {
		return nil, fmt.Errorf("must be up to %d lower-case letters, digits, '-' and '.', with a letter or digit at each end", longest)
	}
	return text, nil
}

func balancerName(text string) (any, error) {
	const longest = 32
	switch {
	case len(text) > longest:
		return nil, fmt.Errorf("must be at most %d characters, not %d", longest, len(text))
	case text == "" || strings.Trim(text, "-") != text || clean(text, longest) != strings.ReplaceAll(text, "-", ""):
		return nil, errors.New("must be letters, digits and inner hyphens")
	case strings.HasPrefix(text, internalPrefix):
		return nil, errors.New("must not start with " + internalPrefix)
	}
	return text, nil
}

func items(text string) []string {
	list := []string{}
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			list = append(list, item)
		}
	}
	return list
}

func asSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

func ordered(text string) (any, error) { return items(text), nil }

func unordered(text string) (any, error) { return asSet(items(text)), nil }

func cidrs(text string) (any, error) {
	for _, item := range items(text) {
		if _, _, err := net.ParseCIDR(item); err != nil {
			return nil, errors.New("must list CIDR blocks, each with its length, such as 192.0.2.7/32")
		}
	}
	return unordered(text)
}

func pairs(text string) (any, error) { return splitPairs(text) }

// splitPairs cuts at each comma that has no backslash before it, and something after it.
func splitPairs(text string) (map[string]string, error) {
	text = strings.TrimRight(text, " \t\r\n")
	pieces := [][]byte{nil}
	for i := 0; i < len(text); i++ {
		if text[i] == ',' && i+1 < len(text) {
			pieces = append(pieces, nil)
			continue
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		pieces[len(pieces)-1] = append(pieces[len(pieces)-1], text[i])
	}
	found := map[string]string{}
	for _, piece := range pieces {
		key, content, isPair := strings.Cut(string(piece), "=")
		key = strings.TrimSpace(key)
		if isPair && key != "" {
			found[key] = strings.TrimSpace(content)
		} else if text != "" {
			return nil, errors.New("must be key=value pairs with commas between them")
		}
	}
	return found, nil
}

func capacity(text string) (any, error) {
	found, err := splitPairs(text)
	for key, units := range found {
		if _, notNumber := strconv.ParseInt(units, 10, 32); key != "CapacityUnits" || notNumber != nil {
			return nil, errors.New("must be CapacityUnits= and a whole number")
		}
	}
	return found, err
}

func portMapping(text string) (any, error) {
	found, err := splitPairs(text)
	for from, to := range found {
		if !isPort(from) || !isPort(to) {
			return nil, errors.New("must map port numbers, as in 80=8080")
		}
	}
	return found, err
}

func isPort(text string) bool {
	_, err := integer(1, lastPort)(text)
	return err == nil
}

// anyPort gives a number, or the name as a string.
func anyPort(text string) (any, error) {
	if _, err := strconv.Atoi(text); err == nil {
		return integer(1, lastPort)(text)
	}
	return someText(text)
}

func numberedPort(text string) (any, error) {
	if text != "traffic-port" && !isPort(text) {
		return nil, errors.New("must be a port number or traffic-port")
	}
	return text, nil
}

// codes gives the numbers that are written, since their range depends on the protocol.
func codes(text string) (any, error) {
	var numbers []int
	for item := range strings.SplitSeq(text, ",") {
		for _, bound := range strings.SplitN(item, "-", 2) {
			number, err := strconv.ParseUint(strings.TrimSpace(bound), 10, 16)
			if err != nil {
				return nil, errors.New("must be a code, a list such as 200,301, or a range such as 200-299")
			}
			numbers = append(numbers, int(number))
		}
	}
	return numbers, nil
}
