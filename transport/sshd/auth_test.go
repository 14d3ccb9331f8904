package sshd

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"tanks/transport/joincode"
)

func generateSigners(t *testing.T, count int) (signers []ssh.Signer) {
	for range count {
		_, privateKey, _ := ed25519.GenerateKey(nil)
		signer, err := ssh.NewSignerFromKey(privateKey)
		if err != nil {
			t.Fatal(err)
		}
		signers = append(signers, signer)
	}
	return signers
}

// answerPrompts answers successive prompts with codes, and appends each prompt to prompts.
func answerPrompts(prompts *[]string, codes ...string) ssh.AuthMethod {
	return ssh.KeyboardInteractive(func(_, _ string, questions []string, _ []bool) ([]string, error) {
		if len(questions) == 0 {
			return nil, nil
		}
		if *prompts = append(*prompts, questions...); len(*prompts) > len(codes) {
			return nil, errors.New("more prompts than codes")
		}
		return []string{codes[len(*prompts)-1]}, nil
	})
}

func TestAuthenticationMethods(t *testing.T) {
	signers := generateSigners(t, 20)
	keys, firstKey := ssh.PublicKeys(signers...), signers[0].PublicKey().Marshal()
	var prompts []string
	prompt := answerPrompts(&prompts, testCode)
	for _, test := range []struct {
		name            string
		code            joincode.Code
		methods         []ssh.AuthMethod
		expectedKey     []byte
		expectedPrompts []string
	}{
		{"prompt", testCode, []ssh.AuthMethod{prompt}, nil, []string{"Join code: "}},
		{"password", testCode, []ssh.AuthMethod{ssh.Password(testCode)}, nil, nil},
		{"keys and prompt", testCode, []ssh.AuthMethod{keys, prompt}, firstKey, []string{"Join code: "}},
		{"keys and password", testCode, []ssh.AuthMethod{keys, ssh.Password(testCode)}, firstKey, nil},
		{"open game, keys", "", []ssh.AuthMethod{keys, prompt}, firstKey, nil},
		{"open game, no key", "", []ssh.AuthMethod{prompt}, nil, nil},
		{"open game, password", "", []ssh.AuthMethod{ssh.Password("")}, nil, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			prompts = nil
			f := startTestServer(t, test.code)
			c := f.openSession("ada", test.methods...)
			defer c.conn.Close()
			f.startShell(c)
			if call := receiveWithTimeout(t, f.sessions); !bytes.Equal(call.PublicKey, test.expectedKey) || !slices.Equal(prompts, test.expectedPrompts) {
				t.Errorf("PublicKey = %x, prompts = %q; expected %x, %q", call.PublicKey, prompts, test.expectedKey, test.expectedPrompts)
			}
		})
	}
}

func TestPromptAcceptsPastedCode(t *testing.T) {
	f := startTestServer(t, testCode)
	var prompts []string
	if _, err := f.dial("ada", answerPrompts(&prompts, "“tanks join 10.0.0.1 --code "+testCode+"\u200b”.")); err != nil {
		t.Error(err)
	}
}

func TestPromptRepeatsUpToMaxCodeAttempts(t *testing.T) {
	f := startTestServer(t, testCode)
	var prompts []string
	if _, err := f.dial("ada", answerPrompts(&prompts, "a", testCode)); err != nil {
		t.Errorf("correct code at the second prompt: %v", err)
	}
	prompts = nil
	if _, err := f.dial("ada", answerPrompts(&prompts, "a", "b", "c", testCode)); err == nil || len(prompts) != maxCodeAttempts {
		t.Errorf("dial = %v after %d prompts, expected an error after %d", err, len(prompts), maxCodeAttempts)
	}
}

func TestSetCodeAppliesToEveryPendingConnection(t *testing.T) {
	f := startTestServer(t, testCode)
	_, active := f.startSession()
	authenticated := f.openPasswordSession("bob")
	f.SetCode("new-code")
	f.startShell(authenticated)
	authenticated.expectFailure(t, ErrCodeChanged.Error())
	if _, err := f.dial("bob", ssh.Password(testCode)); err == nil {
		t.Error("the previous code was accepted")
	}
	c := f.openSession("bob", ssh.Password("new-code"))
	defer c.conn.Close()
	f.startShell(c)
	receiveWithTimeout(t, f.sessions)
	if err := active.ctx.Err(); err != nil {
		t.Errorf("the active session was disconnected: %v", err)
	}
}

func TestWatchCommandSelectsSpectator(t *testing.T) {
	f := startTestServer(t, testCode)
	c := f.openPasswordSession("ada")
	defer c.conn.Close()
	if err := errors.Join(c.RequestPty("xterm", 24, 80, nil), c.Start("watch")); err != nil {
		t.Fatal(err)
	}
	if !receiveWithTimeout(t, f.sessions).Spectator {
		t.Error("Spectator = false, expected true")
	}
}

func TestLogOmitsCodesAndUserNames(t *testing.T) {
	f := startTestServer(t, testCode)
	var prompts []string
	c := f.openSession("private-name", answerPrompts(&prompts, "blue-elm-fox", testCode))
	f.startShell(c)
	receiveWithTimeout(t, f.sessions)
	c.conn.Close()
	f.Close()
	log := f.log.String()
	for text, expected := range map[string]bool{"wrong SSH join code": true, "SSH session ended": true, "blue-elm-fox": false, testCode: false, "private-name": false} {
		if strings.Contains(log, text) != expected {
			t.Errorf("the log contains %q: %v, expected %v:\n%s", text, !expected, expected, log)
		}
	}
}
