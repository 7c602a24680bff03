package tree

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Repository reads what git holds of a folder on the disk. It checks nothing out, and keeps git
// from the network and from the programs that a repository's configuration can name.
type Repository struct {
	ctx  context.Context
	disk *Disk
	top  string
	// prefix leads from the top to the disk's base, and ends in a slash unless it is empty.
	prefix string
	// mount leads from the disk's base to the top of a submodule, and ends in a slash unless it is empty.
	mount string
	// nested is true for another repository than the base's, for which a hook's environment does not hold.
	nested bool
	// commonFolder is the .git folder that all working trees of the repository share.
	commonFolder func() (string, error)
	// filters turn off the programs through which git would pipe a file, to compare it with its blob.
	filters func() ([][2]string, error)

	mutex    sync.Mutex
	catFile  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
	failure  error
	// submodules are those that have been opened, by their folder.
	submodules map[string]*Repository
}

// RepositoryTop returns the nearest folder at or above an absolute one that has .git.
func RepositoryTop(folder string) (string, bool) {
	for ; ; folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder, true
		}
		if folder == filepath.Dir(folder) {
			return "", false
		}
	}
}

// OpenRepository finds the repository that holds the disk's base. The caller closes it.
func OpenRepository(ctx context.Context, disk *Disk) (*Repository, error) {
	top, found := RepositoryTop(disk.base)
	if !found {
		return nil, errors.New("cannot check a change: the paths are not in one git repository")
	}
	r := newRepository(ctx, disk, top)
	if relative, err := filepath.Rel(top, disk.base); err == nil && relative != "." {
		r.prefix = filepath.ToSlash(relative) + "/"
	}
	return r, nil
}

func newRepository(ctx context.Context, disk *Disk, top string) *Repository {
	r := &Repository{ctx: ctx, disk: disk, top: top, submodules: map[string]*Repository{}}
	r.commonFolder = sync.OnceValues(func() (string, error) {
		folder, err := r.output("rev-parse", "--git-common-dir")
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(top, folder)
		}
		return folder, err
	})
	r.filters = sync.OnceValues(func() (settings [][2]string, err error) {
		keys, err := r.records("config", "-z", "--name-only", "--list")
		for _, key := range keys {
			if strings.HasPrefix(key, "filter.") {
				settings = append(settings, [2]string{key, ""})
			}
		}
		return settings, err
	})
	return r
}

// repositoryVariables tie git to one repository. They are those of `git rev-parse --local-env-vars` that name paths.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
}

func (r *Repository) environment() []string {
	if r.nested {
		return EnvironmentOfNoRepository()
	}
	return os.Environ()
}

// EnvironmentOfNoRepository is that of the process, without what a hook sets to tie git to its own repository.
func EnvironmentOfNoRepository() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// command starts at the top, where a hook's GIT_DIR and GIT_INDEX_FILE are meant to hold.
func (r *Repository) command(settings [][2]string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(r.ctx, "git", arguments...)
	command.Dir = r.top
	command.Env = append(r.environment(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, setting := range slices.Concat(settings, [][2]string{{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}}) {
		command.Env = append(
			command.Env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]),
		)
		count++
	}
	command.Env = append(command.Env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))
	return command
}

func (r *Repository) output(arguments ...string) (string, error) {
	return r.outputWith(nil, arguments...)
}

func (r *Repository) outputWith(settings [][2]string, arguments ...string) (string, error) {
	var complaint bytes.Buffer
	command := r.command(settings, arguments...)
	command.Stderr = &complaint
	output, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("cannot check a change: git is not installed")
	}
	if err != nil {
		return "", fmt.Errorf("git %s failed: %s", arguments[0], cmp.Or(strings.TrimSpace(complaint.String()), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// records splits the output of a command that was given -z.
func (r *Repository) records(arguments ...string) ([]string, error) {
	output, err := r.output(arguments...)
	return splitRecords(output), err
}

func splitRecords(output string) []string {
	return strings.FieldsFunc(output, func(c rune) bool { return c == 0 })
}

// read returns a blob. Of one that no reader would take, it keeps only the start.
func (r *Repository) read(hash string) (content string, size int64, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.failure == nil {
		if content, size, err = r.ask(hash); err != nil {
			r.failure = fmt.Errorf("git cannot read object %s; a partial clone must fetch it first, or be cloned without --filter", hash)
		}
	}
	return content, size, r.failure
}

func (r *Repository) ask(hash string) (content string, size int64, err error) {
	if r.catFile == nil {
		if err := r.startCatFile(); err != nil {
			return "", 0, err
		}
	}
	if _, err := fmt.Fprintln(r.requests, hash); err != nil {
		return "", 0, err
	}
	header, err := r.replies.ReadString('\n')
	if err != nil {
		return "", 0, err
	}
	if _, err := fmt.Sscanf(header, hash+" blob %d\n", &size); err != nil {
		return "", 0, err
	}
	kept := size
	if size > source.MaxStateBytes {
		kept = source.SniffBytes
	}
	if content, err = readAll(io.LimitReader(r.replies, kept), kept); err == nil {
		_, err = io.CopyN(io.Discard, r.replies, size-kept+1)
	}
	return content, size, err
}

func (r *Repository) startCatFile() (err error) {
	command := r.command(nil, "cat-file", "--batch")
	if r.requests, err = command.StdinPipe(); err != nil {
		return err
	}
	replies, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		r.catFile, r.replies = command, bufio.NewReader(replies)
	}
	return err
}

// Close ends the reading. It returns the first failure to read a blob, which a walk would take as one skipped file.
func (r *Repository) Close() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.catFile != nil {
		_ = r.requests.Close()
		_, _ = io.Copy(io.Discard, r.replies)
		_ = r.catFile.Wait()
		r.catFile = nil
	}
	for _, name := range slices.Sorted(maps.Keys(r.submodules)) {
		r.failure = cmp.Or(r.failure, r.submodules[name].Close())
	}
	return r.failure
}
