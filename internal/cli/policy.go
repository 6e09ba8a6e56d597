package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cohelm/cohelm/internal/access"
)

// policyFlags are the flags that word a policy, or a change of one.
type policyFlags struct {
	given               access.Edit
	strict, whileLocked bool
	// initial is the preset of a client that is new.
	initial string
	flags   *pflag.FlagSet
}

func (p *policyFlags) add(cmd *cobra.Command, initial string) {
	p.initial, p.flags = initial, cmd.Flags()
	usage := "start from the `PRESET` " + strings.Join(access.Presets, ", ")
	if initial != "" {
		usage += " (default " + initial + " for a new client)"
	}
	f, e := p.flags, &p.given
	f.StringVar(&e.Preset, "preset", "", usage)
	f.StringSliceVar(&e.Allow, "allow", nil, "also allow a `PERMISSION`, such as evaluate (repeatable)")
	f.StringSliceVar(&e.Ask, "ask", nil, "ask the person each time for a `PERMISSION` (repeatable)")
	f.StringSliceVar(&e.Deny, "deny", nil, "deny a `PERMISSION` (repeatable)")
	f.Var(folderFlag{&e.Folders}, "allow-folder", "grant a folder or file to read, or as `DIR[:rw]` to change too (repeatable)")
	f.BoolVar(&p.strict, "strict-evidence", false, "show agents only the viewport, and no accessible names")
}

// addWithQuota also adds the flags that bound what a client of the daemon holds.
func (p *policyFlags) addWithQuota(cmd *cobra.Command, initial string) {
	p.add(cmd, initial)
	f, e := p.flags, &p.given
	f.BoolVar(&p.whileLocked, "while-locked", false, "let it work on while your screen is locked")
	f.IntVar(&e.Workers, "max-workers", 0, "allow it `N` workers at a time")
	f.IntVar(&e.Tabs, "max-tabs", 0, "allow it `N` tabs")
	f.IntVar(&e.Workspaces, "max-workspaces", 0, "allow it to make `N` workspaces")
}

func (p *policyFlags) edit() access.Edit {
	e := p.given
	if p.flags.Changed("strict-evidence") {
		e.StrictEvidence = &p.strict
	}
	if p.flags.Changed("while-locked") {
		e.WhileLocked = &p.whileLocked
	}
	return e
}

// policy returns what a new client would get.
func (p *policyFlags) policy() (access.Policy, error) {
	e := p.edit()
	e.Preset = cmp.Or(e.Preset, p.initial)
	return e.Apply(access.Policy{})
}

func (p *policyFlags) describe() (string, error) {
	policy, err := p.policy()
	return strings.Join(append([]string{"the preset " + policy.String()}, p.given.Folders...), ", and the folder "), err
}
