package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/atomicfile"
	"example.com/assent/server/client"
)

// Session is a command's way to the server.
type Session struct {
	*Terminal
	url string
	api *client.Client
	// fromFile says that api has the session that login saved.
	fromFile bool
	// steppedUp is the session that a step-up gave in place of that one. It is never saved.
	steppedUp string
}

// saved is the file that [Terminal.Login] leaves.
type saved struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

// Open uses the saved session, or ASSENT_URL and ASSENT_TOKEN where they are set.
func (t *Terminal) Open() (*Session, error) {
	address, token := strings.TrimSpace(os.Getenv("ASSENT_URL")), strings.TrimSpace(os.Getenv("ASSENT_TOKEN"))
	var last saved
	var err error
	if address == "" || token == "" {
		if last, err = readSaved(); err != nil {
			return nil, err
		}
	}
	if address == "" && last.URL == "" {
		return nil, errors.New("sign in with `assent login URL`, or set ASSENT_URL and ASSENT_TOKEN")
	}
	if address, _, err = parseAddress(cmp.Or(address, last.URL)); err != nil {
		return nil, fmt.Errorf("ASSENT_URL: %w", err)
	}
	// A session is never shown to another server than the one that opened it.
	if token == "" && address != last.URL {
		return nil, fmt.Errorf("there is no session for %s: run `assent login %[1]s`, or set ASSENT_TOKEN", address)
	}
	s := t.connect(address, cmp.Or(token, last.Token))
	s.fromFile = token == ""
	return s, nil
}

func (t *Terminal) connect(address, token string) *Session {
	s := &Session{Terminal: t, url: address, api: client.New(address, token)}
	s.api.HTTP.Transport = newTransport(s)
	return s
}

// parseAddress takes a server's address, or any link into its console or API, and returns the code of an enrollment link too.
func parseAddress(text string) (address, code string, err error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", "", errors.New("expected the server's address, such as https://assent.example.com")
	}
	path, _, _ := strings.Cut(u.EscapedPath(), "/console")
	path, _, _ = strings.Cut(path, "/api/v1")
	fragment, _ := url.ParseQuery(u.Fragment)
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(path, "/"), fragment.Get("code"), nil
}

func savedPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "assent", "session.json"), err
}

// readSaved returns the zero value if nobody has signed in.
func readSaved() (last saved, err error) {
	path, err := savedPath()
	if err != nil {
		return last, err
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return last, nil
	}
	if err == nil && json.Unmarshal(content, &last) != nil {
		err = fmt.Errorf("%s is damaged: sign in again with `assent login URL`", path)
	}
	return last, err
}

// save replaces the file with one that only this user can read.
func (s saved) save() error {
	path, err := savedPath()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, content)
}
