package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// answering stands in for a server that gives every request the same answer.
func answering(status int, body string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
}

// A person sets an agent to work by mentioning it. The client ID makes it safe to send the message again.
func Example() {
	server := answering(http.StatusCreated, `{"trigger_state": "received"}`)
	defer server.Close()
	thread, pilot := schemas.NewID(), schemas.NewID()

	alex := client.New(server.URL, "Alex's token")
	message, err := alex.CreateMessage(context.Background(), thread, schemas.MessageCreate{
		ClientMsgID: schemas.NewID(),
		ContentMD:   fmt.Sprintf("<@%s> refund order 1042", pilot),
	})
	if err != nil {
		log.Println(err)
		return
	}
	fmt.Println(message.TriggerState)
	// Output: received
}

// A refusal is a [schemas.Problem], whose reason is that of the rule that denied.
func ExampleClient_CreateInteraction() {
	server := answering(http.StatusForbidden, `{"status": 403, "code": "forbidden", "reason": "component_restricted"}`)
	defer server.Close()
	alwaysAllow := schemas.NewID()

	alex := client.New(server.URL, "Alex's token")
	_, err := alex.CreateInteraction(context.Background(), alwaysAllow, schemas.InteractionCreate{ClientInteractionID: schemas.NewID()})
	if problem, ok := errors.AsType[*schemas.Problem](err); ok {
		fmt.Println(problem.Status, problem.Code, problem.Reason)
	}
	// Output: 403 forbidden component_restricted
}

// An agent asks before each use of a tool, and runs it only if the error is nil.
func ExampleClient_Call() {
	server := answering(http.StatusOK, `{"state": "denied", "reason": "denied_by_person", "comment": "It was refunded yesterday."}`)
	defer server.Close()

	pilot := client.New(server.URL, "a call token")
	refund := schemas.CallCreate{Tool: "shop/refund", Arguments: []byte(`{"order": "7", "amount": 900}`)}
	_, err := pilot.Call(context.Background(), refund, client.CallTrace{
		Waiting: func(call schemas.CallDecision) { fmt.Println("Approve it at", call.URL) },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println("The refund goes here.")
	// Output: denied (denied_by_person): It was refunded yesterday.
}
