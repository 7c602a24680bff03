# What a container of the subject container states of CPU and memory.
package lib.resources

# stated takes "requests" or "limits". An unknown value may state anything.
stated(list, resource) if given(input.container.resources, list, resource)

stated(list, resource) if given(input.pod.resources, list, resource)

stated(list, resource) if resource in input.defaults[list]

given("[unknown]", _, _) := true

given(resources, list, _) if resources[list] == "[unknown]"

given(resources, list, resource) if resources[list][resource] != null
