package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

const (
	defaultDataDir = ".assent"
	devInfoFile    = "dev.json"
)

// devInfo is the file dev.json, by which other programs find a running dev.
type devInfo struct {
	URL            string            `json:"url"`
	GatewayURL     string            `json:"gateway_url,omitzero"`
	Env            map[string]string `json:"env"`
	EnrollmentCode string            `json:"enrollment_code,omitzero"`
}

// devEnvironment returns the variables with which a command joins the dev instance that runs on dir.
func devEnvironment(dir string) (environ []string, err error) {
	path := filepath.Join(dir, devInfoFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no dev instance runs on %s; `assent dev --data %[1]s` starts one", dir)
	} else if err != nil {
		return nil, err
	}
	var info devInfo
	if json.Unmarshal(content, &info) != nil {
		return nil, fmt.Errorf("%s is damaged; `assent dev` writes it anew when it starts", path)
	}
	for _, name := range []string{"ASSENT_DATABASE_URL", "ASSENT_REDIS_URL", "ASSENT_SECRET_KEY"} {
		environ = append(environ, name+"="+info.Env[name])
	}
	return environ, nil
}
