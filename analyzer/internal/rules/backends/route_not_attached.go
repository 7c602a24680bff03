package backends

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var routeNotAttached = rule.Rule{
	ID: "route-not-attached", Severity: finding.Error,
	Summary: "A Gateway API route or ListenerSet that its parent will not accept.",
	Check: func(pass *rule.Pass) {
		for ref := range pass.Graph.ReferencesFor("missing-reference") {
			switch {
			case ref.Edge.Usage != traffic.ParentUsage || len(ref.Targets) == 0:
			case strings.HasSuffix(ref.From.Kind, "ListenerSet"):
				checkListenerSet(pass, ref)
			default:
				checkAttachment(pass, ref)
			}
		}
	},
}

// rejection is why one listener refuses a route. The listener that passes the most tests explains the fault best.
type rejection struct {
	passed    int
	why, help string
	at        *value.Node
}

func checkAttachment(pass *rule.Pass, ref *graph.Reference) {
	var best *rejection
	for _, gateway := range ref.Targets {
		listeners := gateway.Get("spec", "listeners")
		if gateway.Role != object.Whole || listeners.Len() == 0 {
			return
		}
		for listener := range listeners.Items() {
			rejected := rejectionBy(pass.Graph, gateway, listener, ref)
			if rejected == nil {
				return
			}
			if best == nil || rejected.passed > best.passed {
				best = rejected
			}
		}
	}
	gateway := ref.Targets[0]
	severity := finding.Error
	if gateway.Unit != pass.Unit && gateway.NamespaceGuessed {
		// Only its name ties the Gateway to the route.
		severity = finding.Note
	}
	pass.Report(rule.Fault{
		Severity: severity,
		Object:   ref.From,
		At:       best.at,
		Help:     best.help,
		Related:  []source.Related{gateway.Related()},
		Target:   gateway.Key().String(),
		Message:  fmt.Sprintf("%s does not accept %s, which then gets no traffic: %s", gateway, ref.From, best.why),
	})
}

// checkListenerSet finds a ListenerSet that its Gateway does not admit. By default a Gateway admits none.
func checkListenerSet(pass *rule.Pass, ref *graph.Reference) {
	var why string
	for _, gateway := range ref.Targets {
		allowed := gateway.Get("spec", "allowedListeners", "namespaces")
		if gateway.Role != object.Whole || gateway.Get("spec", "listeners").Len() == 0 {
			return
		}
		if from := allowed.Get("from"); !from.IsSet() || from.Str() == "None" {
			why = "it takes no ListenerSets"
		} else if namespaces := refusesNamespace(pass.Graph, gateway, allowed, ref.From); namespaces != "" {
			why = "it takes ListenerSets only from " + namespaces
		} else {
			return
		}
	}
	gateway := ref.Targets[0]
	pass.Report(rule.Fault{
		Object: ref.From, At: ref.At, Related: []source.Related{gateway.Related()}, Target: gateway.Key().String(),
		Message: fmt.Sprintf("%s does not accept %s, whose routes then get no traffic: %s", gateway, ref.From, why),
		Help:    "Set the Gateway's spec.allowedListeners.namespaces.from to Same, All, or a Selector that fits this namespace.",
	})
}

// rejectionBy returns nil if the listener accepts the route, or may.
func rejectionBy(scope *graph.Scope, gateway *object.Object, listener *value.Node, ref *graph.Reference) *rejection {
	route, name := ref.From, listener.Get("name")
	section, port := ref.Holder.Get("sectionName"), ref.Holder.Get("port")
	if section.Str() != "" && name.Kind() == value.String && name.Str() != section.Str() {
		return &rejection{
			0,
			fmt.Sprintf("it has no listener named %q", section),
			"Name one of its listeners: " + listListeners(gateway) + ".",
			section,
		}
	}
	wanted, hasPort := port.Int()
	if offered, known := listener.Get("port").Int(); hasPort && known && offered != wanted {
		return &rejection{
			1,
			fmt.Sprintf("no listener that it names has port %s", port),
			"Use the port of one of its listeners: " + listListeners(gateway) + ".",
			port,
		}
	}
	if !takesKind(listener, route.Kind) {
		return &rejection{2, fmt.Sprintf("listener %q (%s) takes no %s", name, listener.Get("protocol"), route.Kind),
			"Attach it to a listener of a fitting protocol, or add the kind to allowedRoutes.kinds.", ref.At}
	}
	if why := refusesNamespace(scope, gateway, listener.Get("allowedRoutes", "namespaces"), route); why != "" {
		return &rejection{
			3,
			fmt.Sprintf("listener %q takes routes only from %s", name, why),
			"Set the listener's allowedRoutes.namespaces.from to All, " +
				"or to a Selector that fits namespace " + route.Namespace + ".",
			ref.At,
		}
	}
	if served, asked := listener.Get("hostname"), route.Get("spec", "hostnames"); !hostnamesMeet(served, asked) {
		return hostnameRejection(listener, asked, ref.At)
	}
	return nil
}

func hostnameRejection(listener, asked, at *value.Node) *rejection {
	served, help := listener.Get("hostname"), "Use a hostname that the listener covers, or add a listener for this one."
	var hostnames []string
	for hostname := range asked.Items() {
		hostnames = append(hostnames, fmt.Sprintf("%q", hostname))
		if served.Str() == "*."+hostname.Str() {
			help = fmt.Sprintf("A wildcard does not cover %s itself: add a listener for it.", hostname)
		}
	}
	return &rejection{
		4,
		fmt.Sprintf("listener %q serves %q, not %s", listener.Get("name"), served, strings.Join(hostnames, " or ")),
		help,
		at,
	}
}

func listListeners(gateway *object.Object) string {
	var listeners []string
	for listener := range gateway.Get("spec", "listeners").Items() {
		listeners = append(listeners, fmt.Sprintf("%q (port %s)", listener.Get("name"), listener.Get("port")))
	}
	return strings.Join(listeners, ", ")
}

// kindsByProtocol lists the routes that a listener takes by default.
// A TLS listener takes a TCPRoute if it terminates TLS.
var kindsByProtocol = map[string][]string{
	"HTTP": {
		"HTTPRoute",
		"GRPCRoute",
	},
	"HTTPS": {"HTTPRoute", "GRPCRoute"},
	"TLS":   {"TLSRoute", "TCPRoute"},
	"TCP":   {"TCPRoute"},
	"UDP":   {"UDPRoute"},
}

func takesKind(listener *value.Node, kind string) bool {
	allowed := listener.Get("allowedRoutes", "kinds")
	for entry := range allowed.Items() {
		if stated := entry.Get("kind"); stated.Kind() != value.String || stated.Str() == kind {
			return true
		}
	}
	if allowed.IsSet() && (allowed.Kind() != value.List || allowed.Len() > 0) {
		return allowed.Kind() != value.List
	}
	protocol := listener.Get("protocol").Str()
	if protocol == "TLS" && kind == "TCPRoute" {
		return listener.Get("tls", "mode").Str() != "Passthrough"
	}
	byDefault, known := kindsByProtocol[protocol]
	return !known || slices.Contains(byDefault, kind)
}

// refusesNamespace is empty unless a parent's choice of namespaces surely leaves out that of the route.
// It then says which namespaces it takes.
func refusesNamespace(scope *graph.Scope, gateway *object.Object, allowed *value.Node, route *object.Object) string {
	if from := allowed.Get("from"); from.IsSet() && from.Kind() != value.String {
		return ""
	}
	switch cmp.Or(allowed.Get("from").Str(), "Same") {
	case "Same":
		if inOwnNamespace(gateway, route) == graph.No {
			return "its own namespace, " + gateway.Namespace
		}
	case "Selector":
		selector := graph.ParseSelector(allowed.Get("selector"), false)
		if selector != nil && selectsNamespace(scope, selector, route) == graph.No {
			return "namespaces labelled " + selector.String()
		}
	}
	return ""
}

func hostnamesMeet(served, wanted *value.Node) bool {
	if served.Str() == "" || !isPlainText(served) || wanted.Kind() != value.List || wanted.Len() == 0 {
		return true
	}
	covers := func(wildcard, host string) bool {
		suffix, isWildcard := strings.CutPrefix(wildcard, "*")
		return wildcard == host || isWildcard && strings.HasSuffix(host, suffix)
	}
	for hostname := range wanted.Items() {
		if !isPlainText(hostname) || covers(served.Str(), hostname.Str()) || covers(hostname.Str(), served.Str()) {
			return true
		}
	}
	return false
}
