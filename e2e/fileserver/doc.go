// Package fileserver runs real SFTP and FTP servers for tests: on loopback, without privileges,
// and with their users, keys and configuration in a scratch folder. scripts/setup.sh unpacks them.
package fileserver
