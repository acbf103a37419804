//go:build unix

package uvdns

var askSystem = readConf
