// Findbrowser prints the browser that Cohelm would use, or says why there is none
// and exits with status 3. It lets setup.sh search exactly as Cohelm does.
package main

import (
	"fmt"
	"os"

	"github.com/cohelm/cohelm/internal/browser/chromium"
)

func main() {
	exe, err := chromium.Find()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
	fmt.Println(exe)
}
