package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// A manifest is the part of a package.json that the benchmark reads.
type manifest struct {
	Version      string            `json:"version"`
	Dependencies map[string]string `json:"dependencies"`
}

func readManifest(dir string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

// installPeers runs npm ci unless every peer is there at its pinned version. It returns the path of node_modules.
func installPeers(ctx context.Context) (string, error) {
	pinned, err := readManifest(".")
	if err != nil {
		return "", fmt.Errorf("run the benchmark in its own folder: %w", err)
	}
	modules, err := filepath.Abs("node_modules")
	if err != nil {
		return "", err
	}
	for name, version := range pinned.Dependencies {
		if m, err := readManifest(filepath.Join(modules, name)); err == nil && m.Version == version {
			continue
		}
		log.Print("installing the peers with npm ci")
		if out, err := exec.CommandContext(ctx, "npm", "ci").CombinedOutput(); err != nil {
			return "", fmt.Errorf("npm ci: %w\n%s", err, out)
		}
		break
	}
	return modules, nil
}
