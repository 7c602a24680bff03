# What the policies share that tell what an operator refuses beyond its schema. Their input has the custom resource
# under "object".
package lib.operators

import data.lib.names

spec := input.object.spec

# refusal is a result. The reason completes "OPERATOR refuses KIND NAME, as ...", and the path starts below spec.
refusal(operator, reason, path, help) := {
	"msg": sprintf("%s refuses %s, as %s", [operator, names.of(input.object), reason]),
	"path": array.concat(["spec"], path),
	"help": help,
}

# lacking marks a result as one that whatever applies the object could still mend.
lacking(result) := object.union(result, {"missing": true})

# has is true of a field that is neither absent nor empty. An unknown value may be anything, so it counts.
has(holder, key) if not object.get(holder, key, null) in {null, "", [], {}}

# states is has for a field that means something even when it is empty, such as `selfSigned: {}`.
states(holder, key) if object.get(holder, key, null) != null

known(value) if not value in {"[unknown]", "[secret]"}

# repeats gives the index of each item whose field an earlier item has too.
repeats(items, key) := {i |
	some i, item in items
	known(item[key])
	some earlier in array.slice(items, 0, i)
	earlier[key] == item[key]
}

# may_name is true if an item has the name, or if too little is known to say that none has.
may_name(items, _) if not known(items)

may_name(_, name) if not known(name)

may_name(items, name) if {
	some item in items
	item.name in {name, "[unknown]", "[secret]"}
}
