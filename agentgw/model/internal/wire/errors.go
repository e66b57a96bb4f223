package wire

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// Gemini sends no Retry-After header.
var retryDelay = regexp.MustCompile(`"retryDelay":\s*"([\d.]+)s"`)

// Refusal sorts an error's words as if they had come with a 400.
func Refusal(words string) model.Kind { return classify(http.StatusBadRequest, words) }

// strain tells why a server has a passing fault, if it says.
func strain(code int, body string) (overloaded, loading bool) {
	const statusOverloaded = 529
	switch code {
	case statusOverloaded:
		return true, false
	case http.StatusServiceUnavailable:
		loading = loadingWords.MatchString(body)
		return !loading && busyWords.MatchString(body), loading
	}
	return strings.Contains(body, "overloaded_error"), false // Anthropic's, under a proxy's own status
}

// classify sorts a response that holds no reply.
func classify(code int, body string) model.Kind {
	if code == http.StatusOK {
		if inner := innerStatus.FindStringSubmatch(body); inner != nil {
			code, _ = strconv.Atoi(inner[1])
		} else if innerLimit.MatchString(body) {
			code = http.StatusTooManyRequests
		} else {
			return model.Passing
		}
	}
	if code == http.StatusUnauthorized || code == http.StatusNotFound || code == http.StatusMethodNotAllowed ||
		code/100 == 3 || code == http.StatusForbidden && strings.Contains(body, `"permission_error"`) {
		return model.Misconfigured
	}
	if kind, known := sorted(anyStatus, body); known {
		return kind
	}
	switch {
	case code >= 500, code == http.StatusRequestTimeout, code == http.StatusConflict:
		return model.Passing
	case code == http.StatusPaymentRequired, moneyWords.MatchString(body), code == http.StatusTooManyRequests && dailyWords.MatchString(body):
		return model.Unavailable
	case aboveRateWords.MatchString(body) && strings.Contains(body, "(OTPM)"):
		return model.Rejected
	case aboveRateWords.MatchString(body):
		return model.ContextOverflow
	case code == http.StatusTooManyRequests:
		return model.Throttled
	case badKeyWords.MatchString(body):
		return model.Misconfigured
	}
	if kind, known := sorted(refusals, body); known {
		return kind
	}
	if code == http.StatusRequestEntityTooLarge {
		return model.ContextOverflow
	}
	return model.Rejected
}

// describe finds the message in an error body of any of the usual shapes.
func describe(body string) string {
	var fields Object
	var list []Object
	if json.Unmarshal([]byte(body), &list) == nil && len(list) > 0 {
		fields = list[0]
	} else {
		_ = json.Unmarshal([]byte(body), &fields) // if it is not JSON, the body is the message
	}
	var inner, metadata Object
	_ = json.Unmarshal(fields["error"], &inner)      // it may be a string, or not there
	_ = json.Unmarshal(inner["metadata"], &metadata) // only OpenRouter has it
	message := cmp.Or(Text(inner["message"]), Text(fields["message"]), Text(fields["error"]), Text(fields["detail"]), body)
	if code := Text(inner["code"]); strings.Contains(code, "_") && !strings.Contains(message, code) {
		message += " (" + code + ")"
	}
	if raw := Text(metadata["raw"]); raw != "" {
		message += ": " + raw // the message alone is "Provider returned error"
	}
	return message
}

// oneLine makes a message fit a log line and a protobuf string.
func oneLine(message string) string {
	const most = 500
	if message = strings.Join(strings.Fields(message), " "); len(message) > most {
		message = message[:most] + "..."
	}
	return cmp.Or(strings.ToValidUTF8(message, ""), "an empty body")
}

// retryAfter returns the wait that a response asks for, or 0.
func retryAfter(header http.Header, body string) time.Duration {
	const year = 365 * 24 * 3600 // keeps an absurd number from overflowing
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms, year*1000) * float64(time.Millisecond))
	}
	value := header.Get("Retry-After")
	if delay := retryDelay.FindStringSubmatch(body); value == "" && delay != nil {
		value = delay[1]
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	if when, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(when))
	}
	return 0
}
