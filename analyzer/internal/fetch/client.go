package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/retry"
)

// client makes every HTTP request of a fetch. As a transport it sees each one, also a redirect and a token's.
type client struct {
	allowed      Hosts
	repositories func() (helmRepositories, error)
	// anonymous has no logins and no tokens of registry, which is for TLS and for loopback.
	registry, anonymous *auth.Client

	mutex sync.Mutex
	// transports are by origin, as a Helm repository may have certificates of its own.
	transports map[string]*http.Transport
}

func newClient(allowed Hosts) *client {
	c := &client{
		allowed:      allowed,
		repositories: sync.OnceValues(readHelmRepositories),
		transports:   map[string]*http.Transport{},
	}
	logins := sync.OnceValues(openRegistryLogins)
	c.anonymous = c.newRegistryClient()
	c.registry = c.newRegistryClient()
	c.registry.Credential = func(ctx context.Context, host string) (auth.Credential, error) {
		store, err := logins()
		if err != nil {
			return auth.EmptyCredential, err
		}
		login, err := credentials.Credential(store)(ctx, host)
		if err != nil {
			// The library's error may quote the login.
			return login, fmt.Errorf("the login for %s cannot be read from Helm's or Docker's settings or their helper", host)
		}
		return login, nil
	}
	return c
}

func (c *client) newRegistryClient() *auth.Client {
	registry := &auth.Client{Client: newHTTPClient(c), Cache: auth.NewCache()}
	if len(c.allowed) > 0 {
		// The list judges a token's realm. The library's own test would look a forbidden host up in DNS.
		registry.BlockedRealmPrefixes = auth.DefaultBlockedRealmPrefixes()[:0]
	}
	return registry
}

func newHTTPClient(transport http.RoundTripper) *http.Client {
	retrying := &retry.Transport{Base: transport, Policy: func() retry.Policy { return patience{} }}
	return &http.Client{Transport: retrying, CheckRedirect: checkRedirect}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	if earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("a redirect from HTTPS to plain HTTP is refused")
	}
	// The earlier address may have a token in its query.
	next.Header.Del("Referer")
	return nil
}

// get returns the body of a file. repository is the Helm repository on whose behalf it is asked, if any.
func (c *client) get(ctx context.Context, address, repository string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Scheme != "https" && request.URL.Scheme != "http" {
		return nil, errors.New("the address is no URL that starts with https:// or http://")
	}
	response, err := newHTTPClient(withHelmLogin{c, repository}).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, statusError(response.Request.URL, response.StatusCode)
	}
	return response.Body, nil
}

// statusError leaves out the server's own words, which may repeat a login.
func statusError(asked *url.URL, status int) error {
	switch status {
	case http.StatusNotFound:
		return fmt.Errorf("%s answers %w", asked, errAbsent)
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("%s answers %d %s; if it is private, log in with Helm or Docker", asked, status, http.StatusText(status))
	}
	return fmt.Errorf("%s answers %d %s", asked, status, http.StatusText(status))
}

// RoundTrip sends one request, if its host is allowed, and gives up on a server that falls silent.
func (c *client) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := c.allowed.admit(request.URL.Hostname()); err != nil {
		return nil, err
	}
	transport, err := c.transportFor(request.URL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	silence := time.AfterFunc(maxSilence, func() { cancel(fmt.Errorf("the server sent nothing for %v", maxSilence)) })
	request = request.Clone(ctx)
	request.Header.Set("User-Agent", "klint")
	response, err := transport.RoundTrip(request)
	if err != nil {
		silence.Stop()
		cancel(nil)
		return nil, err
	}
	response.Body = &watchedBody{ReadCloser: response.Body, silence: silence, cancel: cancel}
	return response, nil
}

func (c *client) transportFor(address *url.URL) (*http.Transport, error) {
	repositories, err := c.repositories()
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if transport, found := c.transports[originOf(address)]; found {
		return transport, nil
	}
	certificates, err := repositories.certificatesFor(address)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     certificates,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: downloadsAtOnce,
		// Some servers label a .tgz as compressed in transit, and unpacking that would change its digest.
		DisableCompression: true,
	}
	c.transports[originOf(address)] = transport
	return transport, nil
}

func (c *client) close() {
	for _, transport := range c.transports {
		transport.CloseIdleConnections()
	}
}

// watchedBody puts off the end of its request for as long as bytes arrive.
type watchedBody struct {
	io.ReadCloser
	silence *time.Timer
	cancel  context.CancelCauseFunc
}

func (b *watchedBody) Read(buffer []byte) (int, error) {
	b.silence.Reset(maxSilence)
	return b.ReadCloser.Read(buffer)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	b.silence.Stop()
	return b.ReadCloser.Close()
}

// patience asks a busy server again, as late as it says. The library's policy would cut that wait to three seconds.
type patience struct{}

// Retry returns a negative wait to give up.
func (patience) Retry(attempt int, response *http.Response, _ error) (time.Duration, error) {
	const giveUp = -1
	if response == nil || attempt >= maxRetries {
		return giveUp, nil
	}
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return giveUp, nil
	}
	wait := time.Second / 4 << attempt
	told := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(told, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(told); err == nil {
		wait = max(time.Until(date), 0)
	}
	if wait > maxRetryWait/time.Duration(attempt+1) {
		return giveUp, nil
	}
	return wait, nil
}
