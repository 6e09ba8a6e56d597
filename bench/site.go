package main

import (
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The site's pages, by path. The sized pages lie beside the large one, to share its styles and scripts.
const (
	counterPage = "counter.html"
	formPage    = "form.html"
	flipPage    = "flip.html" // turns from white to black and back at each click
	openerPage  = "opener.html"
	editorPage  = "editor.html"
	indexPage   = "index.html"
	largePage   = "library/stdtypes.html"
	singlePage  = "library/stdtypes-1.html"  // the large page with a counter on top
	tenfoldPage = "library/stdtypes-10.html" // the same, with its article ten times
)

const flipTitle = "Flip"

var (
	//go:embed pages/counter.html
	counterHTML string
	//go:embed pages/form.html
	formHTML string
	//go:embed pages/flip.html
	flipHTML string
	//go:embed pages/opener.html
	openerHTML string
	//go:embed pages/editor.html
	editorHTML string
)

// A site serves Python's documentation and the benchmark's own pages on loopback.
type site struct {
	*httptest.Server
}

func serveSite(docs string) (*site, error) {
	large, err := os.ReadFile(filepath.Join(docs, largePage))
	if err != nil {
		return nil, fmt.Errorf("install python3.11-doc, or name its html folder with -docs: %w", err)
	}
	pages := map[string]string{
		counterPage: smallPage("Counter", counterHTML), formPage: smallPage("Order", formHTML),
		flipPage: smallPage(flipTitle, flipHTML), openerPage: smallPage("Opener", openerHTML), editorPage: smallPage("Editor", editorHTML),
	}
	for path, copies := range map[string]int{singlePage: 1, tenfoldPage: 10} {
		if pages[path], err = repeatArticle(string(large), copies); err != nil {
			return nil, fmt.Errorf("%s: %w", largePage, err)
		}
	}
	// Debian links to shared scripts outside the folder, which os.DirFS follows.
	files := os.DirFS(docs)
	return &site{httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := strings.TrimPrefix(r.URL.Path, "/")
		page, ok := pages[path]
		switch {
		case ok:
			http.ServeContent(w, r, path, time.Time{}, strings.NewReader(page))
		case path == "favicon.ico":
			w.WriteHeader(http.StatusNoContent) // A 404 would be a console error, which some servers report.
		default:
			r.URL.Path = "/file" // Else ServeFileFS redirects index.html to its folder.
			http.ServeFileFS(w, r, files, path)
		}
	}))}, nil
}

func (s *site) address(path string) string {
	return s.URL + "/" + path
}

func smallPage(title, body string) string {
	return fmt.Sprintf(`<!doctype html><html lang="en"><meta charset="utf-8"><title>%[1]s</title><h1>%[1]s</h1>%s`, title, body)
}

// repeatArticle returns a page of Python's documentation with the counter above that many copies of its article.
func repeatArticle(page string, copies int) (string, error) {
	start, end := strings.Index(page, "<section"), strings.LastIndex(page, "</section>")
	if start < 0 || end < start {
		return "", errors.New("the page has no section to repeat")
	}
	end += len("</section>")
	return page[:start] + counterHTML + strings.Repeat(page[start:end], copies) + page[end:], nil
}
