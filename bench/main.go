// Bench measures Cohelm beside other browser MCP servers and prints the figures as Markdown.
//
// The contestants run one after the other over MCP stdio, on the same headless Chromium and the same loopback site.
// A time counts only when a reply shows that the work was done. It needs Linux, whose /proc tells memory and
// parentage, and must run in its own folder, where package.json pins the peers:
//
//	go run . -cohelm ../bin/cohelm
//	go run . -only cohelm,agent-browser -rows click,form -runs 5 -v
//	go run . -rows daemon,workers
//	go run . -rows touch,desk,live,idle,keys
//
// It exits with 1 when it cannot run or Cohelm fails a row. A missed target or a failed peer is only reported.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	cohelm, browser, docs string
	only, rows            string
	runs                  int
	verbose               bool
}

func main() {
	log.SetFlags(0)
	var opts options
	flag.StringVar(&opts.cohelm, "cohelm", "../bin/cohelm", "Cohelm's `executable`")
	flag.StringVar(&opts.browser, "browser", os.Getenv("COHELM_BROWSER"), "Chromium's `executable` (default: from PATH)")
	flag.StringVar(&opts.docs, "docs", "/usr/share/doc/python3.11/html", "the `folder` of Python's HTML documentation")
	flag.StringVar(&opts.only, "only", "", "run only these `contestants`: "+strings.Join(names(contestants), ","))
	flag.StringVar(&opts.rows, "rows", "", "run only these `rows`: "+strings.Join(names(rows), ","))
	flag.IntVar(&opts.runs, "runs", 0, "timed `runs` of every row (default: each row's own number)")
	flag.BoolVar(&opts.verbose, "v", false, "print every call and reply to standard error")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, opts)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, opts options) (err error) {
	if opts.runs < 0 || flag.NArg() > 0 {
		return errors.New("it takes only flags, and -runs cannot be negative; see -help")
	}
	rep := report{results: map[cell]result{}}
	if rep.contestants, err = choose(contestants, opts.only); err != nil {
		return fmt.Errorf("-only: %w", err)
	}
	if rep.rows, err = choose(rows, opts.rows); err != nil {
		return fmt.Errorf("-rows: %w", err)
	}
	for i := range rep.rows {
		if opts.runs > 0 {
			rep.rows[i].runs = opts.runs
		}
	}
	rep.contestants = slices.DeleteFunc(rep.contestants, func(c contestant) bool {
		return !slices.ContainsFunc(rep.rows, func(r row) bool { return r.workFor(c) != nil })
	})
	l, err := newLab(ctx, opts, rep.contestants)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	if rep.setting, err = describeSetting(ctx, l, rep.contestants); err != nil {
		return err
	}

	// Row by row, so that the figures that are compared are taken close together in time.
	for _, r := range rep.rows {
		for _, c := range rep.contestants {
			work := r.workFor(c)
			if work == nil {
				continue
			}
			began := time.Now()
			figures, err := work(ctx, trial{lab: l, contestant: c, runs: r.runs})
			if ctx.Err() != nil {
				return errors.New("interrupted")
			}
			rep.results[cell{r.name, c.name}] = result{figures, err}
			log.Printf("%-10s %-19s %5.1f s  %s", r.name, c.name, time.Since(began).Seconds(), outcome(err))
		}
	}
	fmt.Print(rep.markdown())
	if rep.cohelmFailed() {
		return errors.New("a row failed for Cohelm; -v shows its replies")
	}
	return nil
}

func outcome(err error) string {
	if err != nil {
		return "failed: " + excerpt(err.Error())
	}
	return "done"
}

func names[T fmt.Stringer](all []T) []string {
	var list []string
	for _, item := range all {
		list = append(list, item.String())
	}
	return list
}

// choose returns a copy of the items that a comma-separated list names, in their own order. An empty list names all.
func choose[T fmt.Stringer](all []T, list string) ([]T, error) {
	if list == "" {
		return slices.Clone(all), nil
	}
	known, wanted := names(all), strings.Split(list, ",")
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(wanted, item.String()) }), nil
}
