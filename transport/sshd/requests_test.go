package sshd

import "testing"

func TestDelaysKeys(t *testing.T) {
	for version, expected := range map[string]bool{
		"SSH-2.0-OpenSSH_9.2p1 Debian-2": false, "SSH-2.0-OpenSSH_9.4": false, "SSH-2.0-OpenSSH_9.5": true, "SSH-2.0-OpenSSH_9.10": true,
		"SSH-2.0-OpenSSH_10.0p2": true, "SSH-2.0-OpenSSH_for_Windows_9.5": true, "SSH-2.0-OpenSSH_8.9p1": false, "SSH-2.0-PuTTY_Release_0.83": false,
	} {
		if actual := delaysKeys(version); actual != expected {
			t.Errorf("delaysKeys(%q) = %v, expected %v", version, actual, expected)
		}
	}
}
