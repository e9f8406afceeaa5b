package workers

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	webhookAttempts = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "assent_webhook_attempts_total", Help: "Attempts to deliver an event by webhook, by outcome.",
	}, []string{"outcome"})
	webhooksGivenUp = promauto.NewCounter(prometheus.CounterOpts{
		Name: "assent_webhooks_given_up_total", Help: "Deliveries that failed after webhook.max_attempts.",
	})
	noticeAttempts = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "assent_notice_attempts_total", Help: "Attempts to send notices, by way and outcome.",
	}, []string{"way", "outcome"})
	jobRetries = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "assent_job_retries_total", Help: "Jobs that did not commit and will come again, by queue.",
	}, []string{"queue"})
)
