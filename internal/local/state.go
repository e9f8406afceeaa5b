package local

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json"

	"example.com/assent/internal/atomicfile"
)

const (
	stateFile = "local.json"
	loopback  = "127.0.0.1"
)

// state is what a directory remembers between starts.
type state struct {
	SecretKey string   `json:"secret_key"`
	Postgres  endpoint `json:"postgres"`
	Redis     endpoint `json:"redis"`
}

// endpoint is how a server is reached. The port is kept so that URLs outlive a restart.
type endpoint struct {
	Port     int    `json:"port"`
	Password string `json:"password"`
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// loadState reads the directory's state, or makes it, unless there is data that new secrets
// could not open.
func loadState(dir string, hasData bool) (*state, error) {
	path := filepath.Join(dir, stateFile)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && hasData:
		return nil, fmt.Errorf("%s is missing, and the database next to it needs its secrets: restore it, or choose another directory", path)
	case errors.Is(err, fs.ErrNotExist):
		s := &state{
			SecretKey: rand.Text() + rand.Text(),
			Postgres:  endpoint{Password: rand.Text()},
			Redis:     endpoint{Password: rand.Text()},
		}
		return s, s.save(dir)
	case err != nil:
		return nil, err
	}
	var s state
	if json.Unmarshal(data, &s) != nil || s.SecretKey == "" || s.Postgres.Password == "" || s.Redis.Password == "" {
		return nil, fmt.Errorf("%s is damaged: restore it, or choose another directory", path)
	}
	return &s, nil
}

// ReplaceSecretKey has dir remember key in place of old, if that is what it has for the database at databaseURL.
func ReplaceSecretKey(dir, databaseURL, old, key string) (replaced bool, err error) {
	s, _ := loadState(dir, true) // what has no state is not that database's directory
	if s == nil || s.SecretKey != old || postgresURL(s.Postgres) != databaseURL {
		return false, nil
	}
	s.SecretKey = key
	return true, s.save(dir)
}

func (s *state) save(dir string) error {
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, stateFile), content)
}
