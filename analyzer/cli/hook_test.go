package cli_test

import (
	"fmt"
	"strings"
	"testing"
)

const (
	ingressTo = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: %[1]s}\n" +
		"spec: {defaultBackend: {service: {name: %[1]s, port: {number: 80}}}}\n"
	service = "apiVersion: v1\nkind: Service\nmetadata: {name: shop}\nspec: {ports: [{port: 80}]}\n"
)

// The hook that pre-commit builds has the same entry, and would take minutes.
func TestSystemHookUnderRealPreCommit(t *testing.T) {
	needs(t, "git", "pre-commit")
	t.Parallel()
	hooks := newScratch(t)
	hooks.write(".pre-commit-hooks.yaml", contentOf(t, "../../.pre-commit-hooks.yaml"))
	hooks.run(0, "git", "init", "-q")
	hooks.run(0, "git", "add", "-A")
	hooks.run(0, "git", "commit", "-qm", "hooks")

	team := newScratch(t)
	team.run(0, "git", "init", "-q")
	team.write(
		".pre-commit-config.yaml",
		fmt.Sprintf("repos:\n- repo: file://%s\n  rev: %s  hooks: [{id: klint-system}]\n", hooks.dir, hooks.run(0, "git", "rev-parse", "HEAD")),
	)
	team.run(0, "git", "add", "-A")
	team.run(0, "pre-commit", "install")
	demand(t, team.run(0, "pre-commit", "run", "--all-files"), "Passed")

	team.write("front/shop.yaml", fmt.Sprintf(ingressTo, "shop"))
	team.write("front/legacy.yaml", fmt.Sprintf(ingressTo, "legacy"))
	team.write("back/service.yaml", service)
	team.run(0, "git", "add", "-A")
	team.run(0, "git", "commit", "-qm", "with an old fault", "--no-verify")
	demand(t, team.run(1, "pre-commit", "run", "--all-files"), "front/legacy.yaml")

	team.write("back/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n")
	team.run(0, "git", "add", "-A")
	demand(t, team.run(0, "git", "commit", "-m", "unrelated"), "Passed")

	// `commit -a` hands the hook an index of its own.
	team.run(0, "rm", "back/service.yaml")
	stopped := team.run(1, "git", "commit", "-am", "only deletes")
	demand(t, stopped, "error[orphaned-backend]", "front/shop.yaml")
	if strings.Contains(stopped, "legacy") || strings.Count(stopped, "error[") != 1 {
		t.Errorf("want the new fault once, and not the old one:\n%s", stopped)
	}

	team.run(0, "git", "commit", "-qam", "deletes all the same", "--no-verify")
	demand(t, team.run(1, "pre-commit", "run", "--from-ref", "HEAD~1", "--to-ref", "HEAD"), "front/shop.yaml")
	team.run(0, "pre-commit", "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD~1")
}
