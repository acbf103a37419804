package looptest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MaxFileSize is the size in bytes of the largest scenario file.
const MaxFileSize = 64 << 20

// Load reads the scenarios in a file, or in every .json and .jsonl file below a
// folder, leaving out hidden names.
func Load(path string) ([]*Scenario, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return loadFile(path)
	}
	var all []*Scenario
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		extension := strings.ToLower(filepath.Ext(name))
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || extension != ".json" && extension != ".jsonl":
			return nil
		}
		scenarios, err := loadFile(filepath.Join(path, name))
		all = append(all, scenarios...)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(all) == 0:
		return nil, malformed(Place{File: path}, "the folder has no .json or .jsonl file")
	}
	return all, nil
}

func loadFile(path string) ([]*Scenario, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}
