package chromium

import "time"

// retry calls try until it succeeds or timeout has passed, and returns its last
// error. It is for conditions that the system announces by no event.
func retry(timeout time.Duration, try func() error) error {
	deadline := time.Now().Add(timeout)
	for {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
