package manage

import (
	"github.com/cohelm/cohelm/internal/access"
	"github.com/cohelm/cohelm/internal/capability"
)

type capabilityInfo struct {
	Path      string            `json:"path"`
	Summary   string            `json:"summary"`
	Details   string            `json:"details"`
	Needs     access.Permission `json:"needs"`
	Listed    bool              `json:"listed"`
	Arguments []argumentInfo    `json:"arguments"`
}

type argumentInfo struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
}

func addExplorer(r *capability.Registry) {
	listing(r, "capability.list", "Describe everything that an agent can be allowed to call.", func() (list []capabilityInfo) {
		for _, c := range r.All() {
			info := capabilityInfo{c.Path, c.Summary, c.Details, c.Needs, c.Listed, []argumentInfo{}}
			own, _ := c.Arguments()
			for _, argument := range own {
				info.Arguments = append(info.Arguments, argumentInfo(argument))
			}
			list = append(list, info)
		}
		return list
	})
}
