package ui

import (
	"slices"
	"time"
)

const (
	// NoticeDuration is how long a notice is shown if no other follows.
	NoticeDuration = 10 * time.Second
	// minNoticeDuration is how long a notice is shown before the next one replaces it.
	minNoticeDuration = 5 * time.Second
)

// NoticeQueue shows notices one at a time, in order.
type NoticeQueue []scheduledNotice

type scheduledNotice struct {
	text    string
	startAt time.Time
}

// Enqueue schedules text, unless it repeats the last notice before that has been
// shown for minNoticeDuration. It returns the time at which text appears.
func (q *NoticeQueue) Enqueue(text string, now time.Time) (startAt time.Time) {
	*q = slices.DeleteFunc(*q, func(n scheduledNotice) bool { return now.Sub(n.startAt) >= NoticeDuration })
	startAt = now
	if len(*q) > 0 {
		if last := (*q)[len(*q)-1]; now.Sub(last.startAt) < minNoticeDuration {
			if last.text == text {
				return last.startAt
			}
			startAt = last.startAt.Add(minNoticeDuration)
		}
	}
	*q = append(*q, scheduledNotice{text, startAt})
	return startAt
}

// GetCurrent returns the notice to show at now, or "".
func (q NoticeQueue) GetCurrent(now time.Time) string {
	for _, n := range slices.Backward(q) {
		if age := now.Sub(n.startAt); age >= 0 && age < NoticeDuration {
			return n.text
		}
	}
	return ""
}

// GetPending returns the notices that start after now.
func (q NoticeQueue) GetPending(now time.Time) (texts []string) {
	for _, n := range q {
		if n.startAt.After(now) {
			texts = append(texts, n.text)
		}
	}
	return texts
}
