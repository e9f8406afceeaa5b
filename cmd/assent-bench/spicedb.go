package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const spiceSchema = `
definition user {}

definition group {
	relation member: user
}

definition space {
	relation with_read: user | group#member
	relation with_write: user | group#member
	relation with_trigger: user | group#member

	permission trigger = with_trigger
	permission read = with_read + with_write + with_trigger
}

definition channel {
	relation space: space
	relation with_read: user | group#member
	relation with_write: user | group#member
	relation with_trigger: user | group#member

	permission trigger = with_trigger + space->trigger
	permission read = with_read + with_write + with_trigger + space->read
}`

// spiceDB is a SpiceDB on the benchmark's PostgreSQL. It is asked through gRPC, as its own clients
// do. The few messages are written by hand, which keeps its client and grpc out of go.mod.
type spiceDB struct {
	*process
	*dataset
	key  string
	http *http.Client
}

func startSpiceDB(ctx context.Context, b *bench, d *dataset) (*spiceDB, error) {
	flags := []string{"--datastore-engine", "postgres", "--datastore-conn-uri", b.url("spicedb"), "--skip-release-check", "--log-level", "error"}
	if err := b.exec(ctx, "postgres", "CREATE DATABASE spicedb"); err != nil {
		return nil, err
	}
	if err := runToEnd(exec.CommandContext(ctx, b.spicedb, append([]string{"datastore", "migrate", "head"}, flags...)...)); err != nil {
		return nil, err
	}
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	s := &spiceDB{dataset: d, key: rand.Text(), http: &http.Client{Transport: &http.Transport{Protocols: &protocols}}}
	var err error
	if s.process, err = b.start(ctx, "", func(address string) *exec.Cmd {
		return exec.CommandContext(ctx, b.spicedb, append([]string{
			"serve", "--grpc-addr", address, "--grpc-preshared-key", s.key, "--telemetry-endpoint=", "--metrics-enabled=false",
		}, flags...)...)
	}); err != nil {
		return nil, err
	}
	if err = s.write(ctx); err == nil {
		err = b.exec(ctx, "spicedb", "VACUUM ANALYZE")
	}
	if err != nil {
		s.stop()
	}
	return s, err
}

func (s *spiceDB) write(ctx context.Context) error {
	if _, err := s.call(ctx, "SchemaService/WriteSchema", text(1, spiceSchema)); err != nil {
		return err
	}
	var updates []string
	relate := func(resource []byte, relation string, subject ...[]byte) {
		const create = 1
		updates = append(updates, string(message(1, number(1, create), message(2, resource, text(2, relation), message(3, subject...)))))
	}
	for i, person := range s.people {
		for _, group := range s.groupsOf[i] {
			relate(object(1, "group", s.groups[group]), "member", object(1, "user", person))
		}
	}
	for i, channel := range s.channels {
		relate(object(1, "channel", channel), "space", object(1, "space", s.spaces[spaceOf(i)]))
	}
	for _, g := range s.grants {
		subjectKind, subject := s.subject(g.subject)
		targetKind, target := s.target(g.target)
		var members []byte
		if g.subject.wide {
			members = text(2, "member")
		}
		relate(object(1, targetKind, target), "with_"+levels[g.level], object(1, subjectKind, subject), members)
	}
	slices.Sort(updates)
	for chunk := range slices.Chunk(slices.Compact(updates), 1000) {
		if _, err := s.call(ctx, "PermissionsService/WriteRelationships", appendAll(nil, chunk...)); err != nil {
			return err
		}
	}
	return nil
}

var fullyConsistent = message(1, number(4, 1))

func (s *spiceDB) check(pairs []pair) caller {
	return func(ctx context.Context) (func(int) error, error) {
		return func(i int) error {
			p := pairs[i%len(pairs)]
			answers, err := s.call(ctx, "PermissionsService/CheckPermission",
				fullyConsistent, object(2, "channel", s.channels[p.channel]), text(3, "trigger"), message(4, object(1, "user", s.people[p.person])))
			if err != nil {
				return err
			}
			const hasPermission = 2
			return p.check(bytes.Equal(field(answers[0], 2), []byte{hasPermission}))
		}, nil
	}
}

func (s *spiceDB) lookup(ctx context.Context) (func(int) error, error) {
	return func(i int) error {
		person := i % len(s.people)
		found, err := s.call(ctx, "PermissionsService/LookupResources",
			fullyConsistent, text(2, "channel"), text(3, "read"), message(4, object(1, "user", s.people[person])))
		if err != nil {
			return err
		}
		for i, answer := range found {
			found[i], _ = protowire.ConsumeBytes(field(answer, 2))
		}
		// LookupResources may name a channel once for each way to it.
		slices.SortFunc(found, bytes.Compare)
		return s.checkReadable(person, slices.CompactFunc(found, bytes.Equal))
	}, nil
}

// call sends one message, and returns those of the answer.
func (s *spiceDB) call(ctx context.Context, method string, fields ...[]byte) (messages [][]byte, err error) {
	const frameHead = 5 // a flag and the length
	body := slices.Concat(fields...)
	body = append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(body))), body...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+s.address+"/authzed.api.v1."+method, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}, "Authorization": {"Bearer " + s.key}}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	trailer := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	if trailer("Grpc-Status") != "0" {
		return nil, fmt.Errorf("SpiceDB refused %s: %s", method, trailer("Grpc-Message"))
	}
	for len(body) > 0 {
		end := frameHead + binary.BigEndian.Uint32(body[1:])
		messages, body = append(messages, body[frameHead:end]), body[end:]
	}
	return messages, nil
}

func message(n protowire.Number, fields ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, n, protowire.BytesType), slices.Concat(fields...))
}

func text(n protowire.Number, value string) []byte { return message(n, []byte(value)) }

func number(n protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, n, protowire.VarintType), value)
}

func object(n protowire.Number, kind string, thing named) []byte {
	return message(n, text(1, kind), text(2, thing.text))
}

// field returns the encoded value of one of a message's fields, or nil.
func field(message []byte, wanted protowire.Number) []byte {
	for {
		n, _, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil
		}
		if n == wanted {
			return message[protowire.SizeTag(n):size]
		}
		message = message[size:]
	}
}
