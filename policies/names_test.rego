package lib.names_test

import data.lib.names

test_the_namespace_shows_where_it_is_stated if {
	names.of({"kind": "Ingress", "metadata": {"name": "web", "namespace": "shop"}}) == "Ingress shop/web"
	names.of({"kind": "Ingress", "metadata": {"name": "web", "namespace": null}}) == "Ingress web"
	names.of({"kind": "Ingress"}) == "Ingress (unnamed)"
}
