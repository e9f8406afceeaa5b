// Package wiretap shows tests and the benchmark what a process sends to PostgreSQL, without TLS.
package wiretap

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"net"
	"net/url"
	"sync"
)

// Trip is one round trip that runs statements. Those that only prepare one are left out.
type Trip struct {
	Statements []string
	// Messages are the bytes that were sent.
	Messages []byte
}

// Tap is a relay on loopback in front of a database.
type Tap struct {
	// URL leads to the database by way of the tap.
	URL      string
	listener net.Listener

	mu sync.Mutex
	// pgx names a statement by its text, so one name means the same on every connection.
	prepared map[string]string
}

// Start calls watch for each connection. The function that it returns sees each of that connection's
// trips before the database can answer it.
func Start(databaseURL string, watch func() func(Trip)) (*Tap, error) {
	database, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	postgres := database.Host
	database.Host = listener.Addr().String()
	t := &Tap{URL: database.String(), listener: listener, prepared: map[string]string{}}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go t.relay(client, postgres, watch())
		}
	}()
	return t, nil
}

// Close takes no more connections.
func (t *Tap) Close() error { return t.listener.Close() }

// Prepared returns the statements that have been prepared, by name.
func (t *Tap) Prepared() map[string]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.prepared)
}

// relay ends at the first error, which the client then reports.
func (t *Tap) relay(client net.Conn, address string, see func(Trip)) {
	defer client.Close()
	postgres, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer postgres.Close()
	go func() {
		_, _ = io.Copy(client, postgres) // either side may hang up
		client.Close()
	}()

	from, to := bufio.NewReader(client), bufio.NewWriter(postgres)
	var trip Trip
	// The first message has no type before its length.
	for typeSize := 0; ; typeSize = 1 {
		start, err := from.Peek(typeSize + 4)
		if err != nil {
			return
		}
		message := make([]byte, typeSize+int(binary.BigEndian.Uint32(start[typeSize:])))
		if _, err := io.ReadFull(from, message); err != nil {
			return
		}
		if typeSize > 0 && t.extend(&trip, message) {
			see(trip)
			trip = Trip{}
		}
		if _, err = to.Write(message); err == nil && from.Buffered() == 0 {
			err = to.Flush()
		}
		if err != nil {
			return
		}
	}
}

// extend adds a message to the trip that it belongs to, and reports whether that is now complete.
func (t *Tap) extend(trip *Trip, message []byte) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	kind, fields := message[0], bytes.SplitN(message[5:], []byte{0}, 3)
	switch kind {
	case 'P': // Parse: name, text
		t.prepared[string(fields[0])] = string(fields[1])
		return false
	case 'B': // Bind: portal, name
		trip.Statements = append(trip.Statements, t.prepared[string(fields[1])])
	case 'Q': // Query, which needs no Sync: text
		trip.Statements = append(trip.Statements, string(fields[0]))
	}
	if trip.Statements == nil {
		return false
	}
	trip.Messages = append(trip.Messages, message...)
	return kind == 'S' || kind == 'Q'
}
