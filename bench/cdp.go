package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// A pipe is the least that can drive one tab of Chromium: it has no goroutine and no queue, and reads only while it
// waits for an answer.
type pipe struct {
	browser  *exec.Cmd
	commands *os.File
	answers  *os.File
	reader   *bufio.Reader
	session  string // the tab's, once attached
	lastID   int
	parsed   bool // whether DOMContentLoaded has fired since the last navigate
}

type command struct {
	method string
	params args
}

// startPipe runs a browser with its end of the debugging pipe on descriptors 3 and 4. The caller closes the pipe.
func startPipe(browser *exec.Cmd) (*pipe, error) {
	theirIn, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	answers, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, theirIn.Close(), commands.Close())
	}
	browser.ExtraFiles = []*os.File{theirIn, theirOut}
	if err := errors.Join(browser.Start(), theirIn.Close(), theirOut.Close()); err != nil {
		return nil, errors.Join(err, commands.Close(), answers.Close())
	}
	return &pipe{browser: browser, commands: commands, answers: answers, reader: bufio.NewReaderSize(answers, 1<<16)}, nil
}

func (p *pipe) close() error { return errors.Join(p.quit(), endDescendants()) }

// quit ends the browser's first process, and leaves other processes alone.
func (p *pipe) quit() error {
	_ = p.browser.Process.Kill()
	_ = p.browser.Wait()
	return errors.Join(p.commands.Close(), p.answers.Close())
}

// send writes all the commands before it waits for any, and decodes the last one's result unless result is nil.
func (p *pipe) send(result any, commands ...command) error {
	var batch []byte
	for _, c := range commands {
		p.lastID++
		encoded, err := json.Marshal(struct {
			ID      int    `json:"id"`
			Session string `json:"sessionId,omitempty"`
			Method  string `json:"method"`
			Params  args   `json:"params,omitempty"`
		}{p.lastID, p.session, c.method, c.params})
		if err != nil {
			return err
		}
		batch = append(append(batch, encoded...), 0)
	}
	if err := p.answers.SetReadDeadline(time.Now().Add(callTimeout)); err != nil {
		return err
	}
	if _, err := p.commands.Write(batch); err != nil {
		return err
	}
	for pending := len(commands); pending > 0; {
		id, raw, err := p.read()
		if err != nil {
			return fmt.Errorf("%s: %w", commands[0].method, err)
		}
		if id != 0 {
			pending--
		}
		if id == p.lastID && result != nil {
			if err := json.Unmarshal(raw, result); err != nil {
				return err
			}
		}
	}
	return nil
}

// read takes one message. An event has the id 0.
func (p *pipe) read() (id int, result json.RawMessage, err error) {
	data, err := p.reader.ReadBytes(0)
	if err != nil {
		return 0, nil, err
	}
	var message struct {
		ID     int
		Method string
		Result json.RawMessage
		Error  *struct{ Message string }
	}
	if err := json.Unmarshal(data[:len(data)-1], &message); err != nil {
		return 0, nil, err
	}
	if message.Error != nil {
		return 0, nil, errors.New(message.Error.Message)
	}
	p.parsed = p.parsed || message.Method == "Page.domContentEventFired"
	return message.ID, message.Result, nil
}

// openTab makes the tab that all later commands go to.
func (p *pipe) openTab() error {
	var target struct{ TargetID string }
	if err := p.send(&target, command{"Target.createTarget", args{"url": "about:blank"}}); err != nil {
		return err
	}
	var attached struct{ SessionID string }
	if err := p.send(&attached, command{"Target.attachToTarget", args{"targetId": target.TargetID, "flatten": true}}); err != nil {
		return err
	}
	p.session = attached.SessionID
	size := args{"width": viewWidth, "height": viewHeight, "deviceScaleFactor": 1, "mobile": false}
	if err := p.send(nil, command{"Emulation.setDeviceMetricsOverride", size}); err != nil {
		return err
	}
	return p.send(nil, command{"Page.enable", nil})
}

// navigate returns when the document is parsed, or at once for an address within the current one.
func (p *pipe) navigate(url string) error {
	p.parsed = false
	var started struct{ LoaderID, ErrorText string }
	if err := p.send(&started, command{"Page.navigate", args{"url": url}}); err != nil {
		return err
	}
	if started.ErrorText != "" {
		return fmt.Errorf("%s: %s", url, started.ErrorText)
	}
	for started.LoaderID != "" && !p.parsed {
		if _, _, err := p.read(); err != nil {
			return fmt.Errorf("loading %s: %w", url, err)
		}
	}
	return nil
}

// evaluate returns the value of an expression, awaited if it is a promise.
func evaluate[T any](p *pipe, expression string) (T, error) {
	var answer struct {
		Result           struct{ Value T }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	err := p.send(&answer, command{"Runtime.evaluate", args{"expression": expression, "returnByValue": true, "awaitPromise": true}})
	if err == nil && answer.ExceptionDetails != nil {
		err = errors.New(answer.ExceptionDetails.Exception.Description)
	}
	return answer.Result.Value, err
}
