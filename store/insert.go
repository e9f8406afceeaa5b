package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A transaction that only inserts rows depends on nothing that it has read or locked. Those that
// arrive together are therefore committed as one, with a statement for each table, at a fraction of the cost.

const maxRowsPerStatement = 16

// Table is what [Tx.Insert] inserts into.
type Table struct {
	// statements has the INSERT of one row, of two rows, and so on.
	statements [maxRowsPerStatement]func() string
}

// NewTable returns a table that takes a value for each of the columns, which are separated by commas.
func NewTable(name, columns string) *Table {
	var t Table
	for i := range t.statements {
		t.statements[i] = sync.OnceValue(func() string { return insertStatement(name, columns, i+1) })
	}
	return &t
}

func insertStatement(table, columns string, rows int) string {
	width := strings.Count(columns, ",") + 1
	tuples, parameters := make([]string, rows), make([]string, width)
	for row := range tuples {
		for column := range parameters {
			parameters[column] = "$" + strconv.Itoa(row*width+column+1)
		}
		tuples[row] = "(" + strings.Join(parameters, ", ") + ")"
	}
	return "INSERT INTO " + table + " (" + columns + ") VALUES " + strings.Join(tuples, ", ")
}

// shareable is a statement that inserts a row, or else holds the keys.
type shareable struct {
	table   *Table
	values  []any
	heldKey string
}

// Insert queues a new row, which must not refer to another of the transaction's by a foreign key.
// Rows that follow each other go into one statement.
func (tx *Tx) Insert(table *Table, values ...any) {
	tx.shareable = append(tx.shareable, shareable{table: table, values: values})
	if tx.batch != nil {
		last := tx.batch.QueuedQueries[tx.batch.Len()-1]
		if rows := len(last.Arguments) / len(values); rows > 0 && rows < maxRowsPerStatement && last.SQL == table.statements[rows-1]() {
			last.SQL, last.Arguments = table.statements[rows](), slices.Concat(last.Arguments, values)
			return
		}
	}
	tx.Begin()
	tx.enqueue(table.statements[0](), values...)
}

func (tx *Tx) commit(ctx context.Context) error {
	if !tx.unshareable && tx.pool == tx.db.pool {
		ctx, cancel := tx.db.roundTrip(ctx)
		defer cancel()
		if err := tx.db.groupCommit.Wait(ctx, tx.shareable...); !errors.Is(err, errRowRefused) {
			return classify(err)
		}
	}
	tx.Exec(`COMMIT`)
	return tx.Flush(ctx)
}

// errRowRefused says that nothing was inserted. Each transaction then tries alone, to find out whose fault that is.
var errRowRefused = errors.New("a row was refused")

func (db *DB) commitTogether(ctx context.Context, group []shareable) error {
	var statements pgx.Batch // which is a transaction by itself
	byTable, heldKey := map[*Table][][]any{}, ""
	for _, s := range group {
		if s.table != nil {
			byTable[s.table] = append(byTable[s.table], s.values)
		} else if s.heldKey != heldKey {
			heldKey = s.heldKey
			statements.Queue(selectHoldKeys, heldKey)
		}
	}
	for table, rows := range byTable {
		for chunk := range slices.Chunk(rows, maxRowsPerStatement) {
			statements.Queue(table.statements[len(chunk)-1](), slices.Concat(chunk...)...)
		}
	}
	ctx, cancel := db.roundTrip(ctx)
	defer cancel()
	conn, err := db.pool.acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	err = conn.SendBatch(ctx, &statements).Close()
	_, refused := errors.AsType[*pgconn.PgError](err)
	_, unsent := errors.AsType[pgx.ErrPreprocessingBatch](err)
	if (refused || unsent) && !errors.Is(classify(err), ErrUnavailable) {
		return errRowRefused
	}
	return err
}
