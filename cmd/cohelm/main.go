// Command cohelm lets AI agents drive a real browser over MCP.
package main

import (
	"os"

	"github.com/cohelm/cohelm/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
