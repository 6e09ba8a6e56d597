package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A trial is one contestant's turn at one row.
type trial struct {
	lab        *lab
	contestant contestant
	runs       int
}

// figures are the values of a row's metrics, in their order.
type figures []float64

// A step is one run of a piece of work; n counts the runs from 1, the warm-up included.
type step func(n int) (figures, error)

// medians runs a step once to warm up and then for the trial's runs. One failure fails them all.
func (t trial) medians(run step) (figures, error) {
	if _, err := run(1); err != nil {
		return nil, err
	}
	return t.coldMedians(func(n int) (figures, error) { return run(n + 1) })
}

// coldMedians is medians without the warm-up.
func (t trial) coldMedians(run step) (figures, error) {
	var samples []figures
	for n := 1; n <= t.runs; n++ {
		sample, err := run(n)
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
	}
	medians := make(figures, len(samples[0]))
	for i := range medians {
		var values []float64
		for _, sample := range samples {
			values = append(values, sample[i])
		}
		medians[i] = median(values)
	}
	return medians, nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// onPage starts a server, opens a page, lets the browser come to rest and does the work. Nothing outlives it.
func (t trial) onPage(ctx context.Context, path string, work func(*session, driver) (figures, error)) (_ figures, err error) {
	s, err := connect(ctx, t.lab, t.contestant)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	d := t.contestant.drive(s)
	if err := d.open(ctx, t.lab.site.address(path)); err != nil {
		return nil, err
	}
	if r, ok := d.(resizer); ok {
		if err := r.resize(ctx); err != nil {
			return nil, err
		}
	}
	if err := awaitRest(ctx); err != nil {
		return nil, err
	}
	return work(s, d)
}

// timeShown times work whose reply must show the wanted text.
func timeShown(want string, work func() (string, error)) (figures, error) {
	began := time.Now()
	said, err := work()
	took := millisSince(began)
	if err != nil {
		return nil, err
	}
	return figures{took}, shows(said, want)
}

// priceShown is timeShown with a second figure: the tokens of the work's calls and replies.
func priceShown(s *session, want string, work func() (string, error)) (figures, error) {
	s.transcript = nil
	took, err := timeShown(want, work)
	if err != nil {
		return nil, err
	}
	tokens, err := s.lab.countTokens(s.transcript...)
	return figures{took[0], tokens}, err
}

func shows(said, want string) error {
	if !strings.Contains(said, want) {
		return fmt.Errorf("the reply does not show %q: %s", want, excerpt(said))
	}
	return nil
}

func millisSince(began time.Time) float64 {
	return float64(time.Since(began)) / float64(time.Millisecond)
}

// excerpt shortens text to one line.
func excerpt(text string) string {
	const limit = 300
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit]) + "…"
	}
	return string(line)
}
