// Package smtptest is a mail server on loopback that keeps what it is sent.
package smtptest

import (
	"cmp"
	"io"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"
)

// Message is an e-mail with its text decoded.
type Message struct {
	Header mail.Header
	To     string
	Text   string
}

// Server takes every message.
type Server struct {
	URL      string
	Messages chan Message
}

// Start serves until the test ends.
func Start(tb testing.TB) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { listener.Close() })
	s := &Server{URL: "smtp://" + listener.Addr().String(), Messages: make(chan Message, 1000)}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(textproto.NewConn(conn))
		}
	}()
	return s
}

func (s *Server) serve(conn *textproto.Conn) {
	defer conn.Close()
	for answer := "220 ready"; conn.PrintfLine("%s", answer) == nil; {
		command, err := conn.ReadLine()
		switch answer = "250 ok"; {
		case err != nil:
			return
		case command == "QUIT":
			answer = "221 bye"
		case command == "DATA" && cmp.Or(conn.PrintfLine("354 go on"), s.receive(conn.DotReader())) != nil:
			answer = "554 unreadable"
		}
	}
}

func (s *Server) receive(data io.Reader) error {
	m, err := mail.ReadMessage(data)
	if err != nil {
		return err
	}
	text, err := io.ReadAll(quotedprintable.NewReader(m.Body))
	s.Messages <- Message{m.Header, strings.Trim(m.Header.Get("To"), "<>"), string(text)}
	return err
}
