package object

import (
	"strconv"
	"strings"
)

// HookAnnotation makes an object of a chart a hook, which Helm creates only at the events that it lists.
const HookAnnotation = "helm.sh/hook"

// HookEvents lists the events of a Helm hook as Helm reads them. It is empty for an ordinary object,
// and where the annotation is unknown.
func (o *Object) HookEvents() (events []string) {
	hook := o.Annotation(HookAnnotation)
	if hook == nil || hook.IsUnknown() {
		return nil
	}
	for event := range strings.SplitSeq(hook.Text(), ",") {
		events = append(events, strings.ToLower(strings.TrimSpace(event)))
	}
	return events
}

// HookWeight orders the hooks of one event, the lowest first. Helm takes anything but a whole number as 0.
func (o *Object) HookWeight() int {
	weight, _ := strconv.Atoi(o.Annotation("helm.sh/hook-weight").Text())
	return weight
}
