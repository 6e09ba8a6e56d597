package screenlock

import (
	"bytes"
	"context"
	"os/exec"
)

func isLocked(ctx context.Context) bool {
	out, _ := exec.CommandContext(ctx, "/usr/sbin/ioreg", "-n", "Root", "-d", "1").Output() // with no answer, it is not known to be
	return bytes.Contains(out, []byte(`"CGSSessionScreenIsLocked"=Yes`))
}
