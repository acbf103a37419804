package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

const tutorial = "../docs/tutorial.md"

func pages() []string {
	return append(testkit.Must(filepath.Glob("../docs/*.md")), "../README.md", "../CHANGELOG.md", "../examples/README.md")
}

func readPage(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// A codeBlock is a fenced block of a page.
type codeBlock struct{ language, text string }

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func blocksOf(page string) (blocks []codeBlock) {
	for _, match := range fenced.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, codeBlock{match[1], match[2]})
	}
	return blocks
}

// anchorsOf returns the names that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryProgramInTheManualCompiles(t *testing.T) {
	dir := t.TempDir()
	for _, page := range pages() {
		for i, block := range blocksOf(readPage(page)) {
			if block.language != "go" || page == tutorial { // which has a test of its own
				continue
			}
			program := filepath.Join(dir, fmt.Sprint(strings.TrimSuffix(filepath.Base(page), ".md"), i+1))
			name := "main.go"
			if strings.Contains(block.text, "func Test") {
				name = "main_test.go"
			}
			require.NoError(t, os.Mkdir(program, 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(program, name), []byte(block.text), 0o600))
		}
	}
	outsideModule(t, dir)
	assert.Empty(t, goCommand(t, dir, "vet", "-mod=mod", "./..."))
	assert.Empty(t, uvvet(t, dir))
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	code := regexp.MustCompile("`[^`]*`")
	link := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	for _, page := range pages() {
		prose := code.ReplaceAllString(fenced.ReplaceAllString(readPage(page), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			exists := assert.NoError(t, testkit.ErrorOf(os.Stat(target)), page)
			if exists && anchor != "" {
				assert.True(t, slices.Contains(anchorsOf(readPage(target)), anchor), "%s links to %s#%s", page, target, anchor)
			}
		}
	}
}

func TestTheREADMEListsEveryPage(t *testing.T) {
	readme := readPage("../README.md")
	for _, page := range testkit.Must(filepath.Glob("../docs/*.md")) {
		assert.True(t, strings.Contains(readme, "(docs/"+filepath.Base(page)+")"), page)
	}
}
