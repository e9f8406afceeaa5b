package store

import (
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"example.com/assent/schemas"
)

// encodeIDsDirectly has a connection send a [schemas.ID] as its 16 bytes. pgx would otherwise take
// the text of its Value method, and parse that again.
func encodeIDsDirectly(conn *pgx.Conn) {
	types := conn.TypeMap()
	types.TryWrapEncodePlanFuncs = slices.Insert(types.TryWrapEncodePlanFuncs, 0, func(value any) (pgtype.WrappedEncodePlanNextSetter, any, bool) {
		_, isID := value.(schemas.ID)
		return &idEncodePlan{}, pgtype.UUID{}, isID
	})
}

type idEncodePlan struct{ next pgtype.EncodePlan }

func (p *idEncodePlan) SetNext(next pgtype.EncodePlan) { p.next = next }

func (p *idEncodePlan) Encode(value any, buf []byte) ([]byte, error) {
	id := value.(schemas.ID)
	return p.next.Encode(pgtype.UUID{Bytes: id, Valid: !id.IsZero()}, buf)
}
