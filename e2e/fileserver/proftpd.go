//go:build linux

package fileserver

import (
	"fmt"
	"net"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
)

// WithoutMLST is the directive that leaves a client only LIST, as vsftpd does.
const WithoutMLST = "FactsAdvertise off"

// ProFTPD starts proftpd for the scheme ftp, ftpes or ftps. With TLS it demands it, and has signed its own certificate.
func ProFTPD(t T, scheme string, directives ...string) *Server {
	t.Helper()
	s := prepare(t)
	user, group := s.account()
	config := fmt.Sprintf(`ServerType inetd
ServerName test
User %s
Group %s
DefaultAddress 127.0.0.1
DefaultServer on
Port %d
UseIPv6 off
UseReverseDNS off
ScoreboardFile off
DelayEngine off
DelayTable none
WtmpLog off
TransferLog none
CapabilitiesEngine off
SystemLog %s
AuthOrder mod_auth_file.c
AuthUserFile %s
AuthGroupFile %s
RequireValidShell off
UseFtpUsers off
AllowOverwrite on
`, user.Username, group.Name, s.listener.Addr().(*net.TCPAddr).Port, s.path("log"), s.passwd(), s.group())
	if scheme != "ftp" {
		certificate, key := s.path("certificate"), s.path("key")
		s.Certificate = certificate
		s.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1",
			"-days", "1", "-out", certificate, "-keyout", key)
		_, s.Fingerprint, _ = strings.Cut(strings.TrimSpace(s.run("openssl", "x509", "-noout", "-fingerprint", "-sha256", "-in", certificate)), "=")
		config += fmt.Sprintf("ModulePath %s\nLoadModule mod_tls.c\nTLSEngine on\nTLSRequired on\nTLSLog %s\nTLSRSACertificateFile %s\nTLSRSACertificateKeyFile %s\n",
			filepath.Join(s.programs, "lib"), s.path("log"), certificate, key)
	}
	if scheme == "ftps" {
		config += "TLSOptions UseImplicitSSL\n"
	}
	s.serve(scheme, nil, "proftpd", "-c", s.write("proftpd.conf", config+strings.Join(directives, "\n")+"\n"), "-S", "127.0.0.1")
	return s
}

// account returns who the server runs as.
func (s *Server) account() (*user.User, *user.Group) {
	u, err := user.LookupId(strconv.Itoa(s.uid))
	must(s.t, err)
	g, err := user.LookupGroupId(strconv.Itoa(s.gid))
	must(s.t, err)
	return u, g
}
