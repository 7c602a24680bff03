package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// helmRepository is an entry of the user's repositories.yaml.
type helmRepository struct {
	Name, URL, Username, Password string

	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
}

type helmRepositories []helmRepository

func readHelmRepositories() (helmRepositories, error) {
	name := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file struct{ Repositories helmRepositories }
	if yaml.Unmarshal(text, &file) != nil {
		// The parser's error may quote a password.
		return nil, fmt.Errorf("%s is not a list of Helm repositories", name)
	}
	return file.Repositories, nil
}

// openRegistryLogins reads Helm's logins and then Docker's, as Helm does.
func openRegistryLogins() (credentials.Store, error) {
	name := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, err := credentials.NewStore(name, credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	if _, homeless := os.UserHomeDir(); homeless != nil && os.Getenv("DOCKER_CONFIG") == "" {
		return helm, nil
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	return credentials.NewStoreWithFallbacks(helm, docker), nil
}

// originOf is the scheme, the host and the port, which together bound the reach of a login.
func originOf(address *url.URL) string {
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	return address.Scheme + "://" + net.JoinHostPort(strings.ToLower(address.Hostname()), port)
}

// loginFor returns the entry with a login whose URL is the longest start of the address.
func (all helmRepositories) loginFor(address *url.URL) (best helmRepository, found bool) {
	for _, entry := range all {
		own, err := url.Parse(entry.URL)
		if err != nil || entry.Username+entry.Password == "" || originOf(own) != originOf(address) {
			continue
		}
		if strings.HasPrefix(address.Path+"/", strings.TrimSuffix(own.Path, "/")+"/") && len(entry.URL) > len(best.URL) {
			best = entry
		}
	}
	return best, best.URL != ""
}

// urlOf resolves a dependency's `@name` or `alias:name`, and returns any other repository as it is.
func (all helmRepositories) urlOf(repository string) (string, error) {
	name, isAlias := strings.CutPrefix(repository, "@")
	if !isAlias {
		name, isAlias = strings.CutPrefix(repository, "alias:")
	}
	if !isAlias {
		return repository, nil
	}
	for _, entry := range all {
		if entry.Name == name {
			return entry.URL, nil
		}
	}
	return "", fmt.Errorf("no Helm repository is called %q: add it with `helm repo add`", name)
}

// certificatesFor returns the system's authorities, with the certificates of the repositories at an address's origin.
func (all helmRepositories) certificatesFor(address *url.URL) (*tls.Config, error) {
	config := &tls.Config{}
	for _, entry := range all {
		own, err := url.Parse(entry.URL)
		if err != nil || originOf(own) != originOf(address) {
			continue
		}
		if err := entry.addCertificates(config); err != nil {
			return nil, fmt.Errorf("the certificates of the Helm repository %q: %w", entry.Name, err)
		}
	}
	return config, nil
}

func (r helmRepository) addCertificates(config *tls.Config) error {
	if r.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(r.CertFile, r.KeyFile)
		if err != nil {
			return err
		}
		config.Certificates = append(config.Certificates, pair)
	}
	if r.CAFile == "" {
		return nil
	}
	authorities, err := os.ReadFile(r.CAFile)
	if err != nil {
		return err
	}
	if config.RootCAs == nil {
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			return err
		}
	}
	if !config.RootCAs.AppendCertsFromPEM(authorities) {
		return fmt.Errorf("%s holds no certificate", r.CAFile)
	}
	return nil
}

// withHelmLogin decides on the login for each single request. Go's client would carry one along to another port.
type withHelmLogin struct {
	client *client
	// repository lends its login to archives that lie elsewhere at its own origin.
	repository string
}

// RoundTrip sends one request.
func (t withHelmLogin) RoundTrip(request *http.Request) (*http.Response, error) {
	repositories, err := t.client.repositories()
	if err != nil {
		return nil, err
	}
	login, found := repositories.loginFor(request.URL)
	if own, err := url.Parse(t.repository); !found && err == nil && originOf(own) == originOf(request.URL) {
		login, found = repositories.loginFor(own)
	}
	if found {
		request = request.Clone(request.Context())
		request.SetBasicAuth(login.Username, login.Password)
	}
	return t.client.RoundTrip(request)
}
