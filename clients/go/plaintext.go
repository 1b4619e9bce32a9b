package turnlog

import (
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
)

var unixSocket = regexp.MustCompile(`^unix(-abstract)?:.*\D`)

func environmentAllowsPlaintext() bool {
	setting := strings.ToLower(strings.TrimSpace(os.Getenv("TURNLOG_ALLOW_PLAINTEXT")))
	return slices.Contains([]string{"1", "true", "yes", "on"}, setting)
}

// isThisMachine goes by the spelling alone. No name is looked up.
func isThisMachine(server string) bool {
	if unixSocket.MatchString(server) {
		return true
	}
	host, _, err := net.SplitHostPort(strings.TrimPrefix(server, "dns:///"))
	ip := net.ParseIP(host)
	return err == nil && (host == "" || strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified())
}
