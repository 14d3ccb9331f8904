package sshd

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"strings"

	"golang.org/x/crypto/ssh"

	"tanks/transport"
	"tanks/transport/joincode"
)

const (
	// maxCodeAttempts is the number of join codes that one connection may submit.
	maxCodeAttempts = 3
	codePrompt      = "Join code: "
)

var errSecurityKey = errors.New("FIDO security keys are not accepted")

// SetCode replaces the join code for every connection whose handler has not
// started. Active sessions stay connected.
func (s *Server) SetCode(code joincode.Code) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.code = code
}

func (s *Server) getCode() joincode.Code {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.code
}

// authenticator runs the user authentication of one connection. Only the join
// code grants access. A public key is optional and identifies the user.
type authenticator struct {
	conn           *clientConn
	preAuthConn    ssh.ServerPreAuthConn
	failedAttempts int
	publicKey      []byte        // set once the client has proved possession
	acceptedCode   joincode.Code // the server's code when access was granted
}

// newServerConfig offers three methods. OpenSSH tries them in the order
// publickey, keyboard-interactive, password, so only a client without
// keyboard-interactive shows a password prompt. An open game rejects the "none"
// method too, because a client that passes it never presents its key.
func (a *authenticator) newServerConfig() *ssh.ServerConfig {
	config := &ssh.ServerConfig{
		ServerVersion: "SSH-2.0-tanks",
		// The library's limit also counts rejected keys, of which an agent may
		// hold many. checkCode enforces maxCodeAttempts instead.
		MaxAuthTries:                -1,
		PreAuthConnCallback:         func(conn ssh.ServerPreAuthConn) { a.preAuthConn = conn },
		PublicKeyCallback:           checkKeyType,
		VerifiedPublicKeyCallback:   a.handleVerifiedKey,
		KeyboardInteractiveCallback: a.promptForCode,
		PasswordCallback:            a.handlePassword,
	}
	config.AddHostKey(a.conn.server.hostKey)
	return config
}

// checkKeyType accepts any key except a FIDO key, whose signature would make
// the user insert and touch a hardware token.
func checkKeyType(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
	if strings.HasPrefix(key.Type(), "sk-") {
		return nil, errSecurityKey
	}
	return nil, nil
}

func (a *authenticator) handleVerifiedKey(_ ssh.ConnMetadata, key ssh.PublicKey, _ *ssh.Permissions, _ string) (*ssh.Permissions, error) {
	a.publicKey = key.Marshal()
	if a.conn.server.getCode() == "" {
		return nil, nil
	}
	return nil, &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{
		KeyboardInteractiveCallback: a.promptForCode,
		PasswordCallback:            a.handlePassword,
	}}
}

// promptForCode repeats the prompt within one keyboard-interactive exchange. If
// the method failed instead, the client would fall back to a password prompt.
func (a *authenticator) promptForCode(_ ssh.ConnMetadata, challenge ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
	if a.conn.server.getCode() == "" {
		// Some clients reject a result that no information request precedes.
		_, err := challenge("", "", nil, nil)
		return nil, err
	}
	for instruction := ""; ; instruction = "Wrong join code." {
		// Echo is on: the code is typed from dictation, and the lobby displays it.
		answers, err := challenge("", instruction, []string{codePrompt}, []bool{true})
		if err != nil {
			return nil, err
		}
		if err := a.checkCode(answers[0]); !errors.Is(err, transport.ErrWrongCode) {
			return nil, err
		}
	}
}

func (a *authenticator) handlePassword(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
	return nil, a.checkCode(string(password))
}

// checkCode returns nil if input is the join code or the game is open, and
// ErrWrongCode if the client may retry. It closes the connection after
// maxCodeAttempts failures.
func (a *authenticator) checkCode(input string) error {
	c := a.conn
	code := c.server.getCode()
	if code == "" {
		return nil
	}
	// Compare hashes, so that timing does not reveal the length of the code.
	inputHash, codeHash := sha256.Sum256([]byte(joincode.Parse(input))), sha256.Sum256([]byte(code))
	isMatch, err := c.server.authLimiter.ThrottleAttempt(c.ctx, c.remoteAddr, subtle.ConstantTimeCompare(inputHash[:], codeHash[:]) == 1)
	if err != nil {
		return err
	}
	if isMatch {
		a.acceptedCode = code
		return nil
	}
	c.server.logger.Info("wrong SSH join code", "remote", c.remoteAddr)
	if a.failedAttempts++; a.failedAttempts < maxCodeAttempts {
		return transport.ErrWrongCode
	}
	a.preAuthConn.SendAuthBanner("Wrong join code. Ask the host for the code and connect again.\r\n")
	c.closeConn()
	return c.ctx.Err()
}
