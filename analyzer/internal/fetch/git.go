package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

var (
	// scpAddress is git's user@host:path. A second colon would name a remote helper, as in ext::.
	scpAddress = lazy.Regexp(`^(?:\w[\w.-]*@)?(\w[\w.-]+):[^:]`)
	// refName has nothing that would make an option or a refspec of it.
	refName = lazy.Regexp(`^[^-+^:*\s][^:*\s]*$`)
)

// bareRepository runs the user's git on a folder that has no working tree, so that no filter runs.
type bareRepository struct {
	folder string
	// protocols is the value of GIT_ALLOW_PROTOCOL, which git applies to redirects too.
	protocols string
	settings  []string
}

// fetchCommit downloads one commit, with no history and no submodule, and lays out its files.
func fetchCommit(ctx context.Context, j job, allowed Hosts) (remote.Copy, error) {
	repository, err := newBareRepository(ctx, j, allowed)
	if err != nil {
		return remote.Copy{}, err
	}
	version, ref, err := repository.chooseRef(ctx, j)
	if err != nil {
		return remote.Copy{}, err
	}
	if err := repository.fetch(ctx, j.address, ref); err != nil {
		return remote.Copy{}, err
	}
	commit, err := repository.output(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	if err != nil {
		return remote.Copy{}, err
	}
	staged := remote.Copy{Path: filepath.Join(j.folder, "files"), Digest: commit, Version: version}
	if commit == j.old.Digest {
		return j.old, nil
	}
	return staged, repository.export(ctx, commit, staged.Path)
}

func newBareRepository(ctx context.Context, j job, allowed Hosts) (*bareRepository, error) {
	if _, _, err := parseGitAddress(j.address); err != nil {
		return nil, err
	}
	r := &bareRepository{
		folder: filepath.Join(j.folder, "git"),
		settings: []string{
			"core.hooksPath=" + os.DevNull, "gc.auto=0", "maintenance.auto=false", "fetch.unpackLimit=1",
			"http.lowSpeedLimit=1", fmt.Sprintf("http.lowSpeedTime=%.0f", maxSilence.Seconds()),
		},
	}
	if len(allowed) > 0 {
		r.settings = append(r.settings, "http.followRedirects=false")
	}
	if _, err := r.output(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	// The user's insteadOf settings may lead elsewhere. This asks no server.
	asked, err := r.output(ctx, "ls-remote", "--get-url", "--end-of-options", j.address)
	if err != nil {
		return nil, err
	}
	protocol, host, err := parseGitAddress(asked)
	if err != nil {
		return nil, err
	}
	r.protocols = "https:" + protocol
	return r, allowed.admit(host)
}

// parseGitAddress refuses an address in which git might see another host than Go does.
func parseGitAddress(address string) (protocol, host string, err error) {
	refused := errors.New("git is asked only by https://, http://, ssh:// or user@host:path")
	if !strings.Contains(address, "://") {
		match := scpAddress().FindStringSubmatch(address)
		if match == nil || strings.Contains(address, "[") {
			return "", "", refused
		}
		return "ssh", match[1], nil
	}
	parsed, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"https", "http", "ssh"}, parsed.Scheme) || parsed.Hostname() == "" {
		return "", "", refused
	}
	// git decodes an ssh address before it looks for the host, and takes whatever is in brackets for one.
	isAmbiguous := strings.Contains(parsed.User.String(), "%") || strings.Contains(parsed.Path, "[")
	if strings.ContainsAny(address, "?#") || parsed.Scheme == "ssh" && isAmbiguous {
		return "", "", refused
	}
	return parsed.Scheme, parsed.Hostname(), nil
}

func (r *bareRepository) chooseRef(ctx context.Context, j job) (version, ref string, err error) {
	if !j.IsRange {
		ref = cmp.Or(j.Version, "HEAD")
		return ref, ref, nil
	}
	listed, err := r.output(ctx, "ls-remote", "--tags", "--refs", "--end-of-options", j.address)
	if err != nil {
		return "", "", err
	}
	var tags []string
	for line := range strings.SplitSeq(listed, "\n") {
		if _, tag, found := strings.Cut(line, "\trefs/tags/"); found {
			tags = append(tags, tag)
		}
	}
	version, err = choose(tags, j.Version, j.Filter)
	return version, "refs/tags/" + version, err
}

// fetch watches the folder grow, since git has no limit for a download.
func (r *bareRepository) fetch(ctx context.Context, address, ref string) error {
	if !refName().MatchString(ref) {
		return fmt.Errorf("%q is no branch, tag or commit", ref)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for ticks := time.Tick(time.Second / 4); ctx.Err() == nil; <-ticks {
			if sizeOf(r.folder) > maxCommitBytes {
				cancel(errTooLarge(maxCommitBytes))
			}
		}
	}()
	_, err := r.output(ctx, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--end-of-options", address, ref)
	return cmp.Or(context.Cause(ctx), err)
}

func sizeOf(folder string) (size int64) {
	// git renames and removes files meanwhile, so an error only skips its file.
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func (r *bareRepository) command(ctx context.Context, arguments ...string) *exec.Cmd {
	options := []string{"--git-dir=" + r.folder}
	for _, setting := range r.settings {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(options, arguments...)...)
	command.Dir = filepath.Dir(r.folder)
	command.Env = append(tree.EnvironmentOfNoRepository(), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL="+r.protocols, "LC_ALL=C")
	command.WaitDelay = time.Second
	return command
}

// stream hands git's output to read, and ends git if read fails.
func (r *bareRepository) stream(ctx context.Context, input string, read func(io.Reader) error, arguments ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := r.command(ctx, arguments...)
	command.Stdin = strings.NewReader(input)
	var complaints lastBytes
	command.Stderr = &complaints
	out, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot run git: %w", err)
	}
	// A child of git, such as ssh, may hold the pipe open after git is killed.
	context.AfterFunc(ctx, func() { _ = out.Close() })
	if err := read(out); err != nil {
		cancel()
		_ = command.Wait()
		return err
	}
	if err := command.Wait(); err != nil {
		return fmt.Errorf("git: %s", cmp.Or(complaints.ownWords(), err.Error()))
	}
	return nil
}

func (r *bareRepository) output(ctx context.Context, arguments ...string) (string, error) {
	var text []byte
	err := r.stream(ctx, "", func(out io.Reader) (err error) {
		text, err = io.ReadAll(bounded(out, maxFileBytes))
		return err
	}, arguments...)
	return strings.TrimSpace(string(text)), err
}

// lastBytes keeps the end of git's standard error, to which a server can write without end.
type lastBytes struct{ text []byte }

func (b *lastBytes) Write(more []byte) (int, error) {
	const kept = 2048
	b.text = append(b.text, more...)
	b.text = b.text[max(len(b.text)-kept, 0):]
	return len(more), nil
}

// ownWords leaves out what the server said, which may repeat a login, and git's advice after the fatal line.
func (b *lastBytes) ownWords() string {
	var words []string
	for line := range bytes.Lines(b.text) {
		if bytes.HasPrefix(line, []byte("remote:")) {
			continue
		}
		cause, isFatal := strings.CutPrefix(string(line), "fatal: ")
		words = append(words, strings.TrimSpace(cause))
		if isFatal {
			break
		}
	}
	return strings.Join(words, " ")
}
