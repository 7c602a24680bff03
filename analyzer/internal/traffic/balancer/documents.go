package balancer

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// These types give the JSON annotations their fields and types. The controller uses encoding/json
// too, so a name matches in any case and an unknown one is ignored. The policy judges what is required.
type (
	action struct {
		Type                            string
		TargetGroupARN, TargetGroupName *string
		FixedResponseConfig             *struct{ ContentType, MessageBody, StatusCode string }
		RedirectConfig                  *struct{ Host, Path, Port, Protocol, Query, StatusCode string }
		ForwardConfig                   *struct {
			TargetGroups []struct {
				TargetGroupARN, TargetGroupName, ServiceName *string
				ServicePort                                  *intstr.IntOrString
				Weight                                       *int32
			}
			TargetGroupStickinessConfig *struct {
				Enabled         bool
				DurationSeconds int32
			}
		}
	}
	matches struct {
		HTTPHeaderName      string
		Values, RegexValues []string
	}
	condition struct {
		Field                                                 string
		HostHeaderConfig, PathPatternConfig, HTTPHeaderConfig *matches
		HTTPRequestMethodConfig, SourceIPConfig               *struct{ Values []string }
		QueryStringConfig                                     *struct{ Values []struct{ Key, Value string } }
	}
	transform struct {
		Type                                      string
		URLRewriteConfig, HostHeaderRewriteConfig *struct {
			Rewrites []struct{ Regex, Replace string }
		}
	}
	tokenCheck struct {
		JwksEndpoint, Issuer string
		AdditionalClaims     []struct {
			Format, Name string
			Values       []string
		}
	}
	cognito struct {
		UserPoolARN, UserPoolClientID, UserPoolDomain string
		AuthenticationRequestExtraParams              map[string]string
	}
	openID struct {
		Issuer, AuthorizationEndpoint, TokenEndpoint, UserInfoEndpoint, SecretName string
		AuthenticationRequestExtraParams                                           map[string]string
	}
)

// withoutJSONStrings empties the strings of a JSON document, where #{host} or <h1> is content and no blank to fill in.
// It returns any other text as it is.
func withoutJSONStrings(text string) string {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return text
	}
	return jsonString().ReplaceAllString(text, `""`)
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

func document[T any](text string) (any, error) { return decode[T](text) }

func decode[T any](text string) (decoded T, err error) {
	err = json.Unmarshal([]byte(text), &decoded)
	wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return decoded, nil
	case !isWrongType:
		return decoded, errors.New("is not valid JSON")
	}
	found, _, _ := strings.Cut(wrong.Value, " ")
	where := ""
	if name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]; name != "" {
		// Point at the name as the user wrote it.
		at := strings.Index(strings.ToLower(text), `"`+strings.ToLower(name)+`"`)
		if at >= 0 && len(strings.ToLower(text)) == len(text) {
			where = " for " + text[at:at+len(name)+2]
		}
	}
	return decoded, fmt.Errorf("has a JSON %s%s where %s is due", found, where, jsonType(wrong.Type.Kind()))
}

func jsonType(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}

// Listeners maps each port to HTTP or HTTPS.
type Listeners map[int64]string

// The protocols of a listener.
const (
	HTTP  = "HTTP"
	HTTPS = "HTTPS"
)

func listeners(text string) (any, error) {
	entries, err := decode[[]map[string]int32](text)
	if err != nil {
		return nil, err
	}
	found, valid := Listeners{}, len(entries) > 0
	for _, entry := range entries {
		for protocol, port := range entry {
			valid = valid && (protocol == HTTP || protocol == HTTPS) && port >= 1 && port <= lastPort
			found[int64(port)] = max(found[int64(port)], protocol)
		}
	}
	if !valid {
		return nil, errors.New(`must list HTTP or HTTPS ports from 1 to 65535, as in [{"HTTP": 80}, {"HTTPS": 443}]`)
	}
	return found, nil
}

// ClientCheck is how one listener asks for client certificates.
type ClientCheck struct {
	Port                          int64
	Mode, TrustStore              string
	IgnoreClientCertificateExpiry *bool
	AdvertiseTrustStoreCaNames    *string
}

func clientChecks(text string) (any, error) {
	checks, err := decode[[]ClientCheck](text)
	if err == nil && len(checks) == 0 {
		err = errors.New("must list at least one port")
	}
	for _, check := range checks {
		advertise := check.AdvertiseTrustStoreCaNames
		switch {
		case err != nil:
		case check.Port < 1 || check.Port > lastPort:
			err = errors.New("needs a port from 1 to 65535 in each entry")
		case check.Mode != "verify" && check.Mode != "passthrough" && check.Mode != "off":
			err = errors.New("needs the mode off, passthrough or verify in each entry")
		case check.Mode == "verify" && check.TrustStore == "":
			err = errors.New("needs a trustStore for the mode verify")
		case check.Mode != "verify" &&
			(check.TrustStore != "" || check.IgnoreClientCertificateExpiry != nil || advertise != nil):
			err = errors.New("takes only a port beside the modes off and passthrough")
		case advertise != nil && *advertise != "on" && *advertise != "off":
			err = errors.New("takes only on or off for advertiseTrustStoreCaNames")
		}
	}
	return checks, err
}
