package arena

import (
	"strings"

	"tanks/sim"
	"tanks/tui/text"
)

// textLine builds one row of text without allocating: each span refers to an existing
// string. Methods that take no style continue in the style of the last span.
type textLine struct {
	spans [24]span
	count int
}

func (l *textLine) getSpans() []span { return l.spans[:l.count] }

func (l *textLine) measureWidth() int { return measureSpans(l.getSpans()) }

// add appends spans. Those beyond the line's capacity are dropped.
func (l *textLine) add(spans ...span) *textLine {
	l.count += copy(l.spans[l.count:], spans)
	return l
}

func (l *textLine) addText(parts ...string) *textLine {
	for _, part := range parts {
		next := l.spans[max(l.count-1, 0)]
		next.text = part
		l.add(next)
	}
	return l
}

// addTruncated appends s, shortened to width columns.
func (l *textLine) addTruncated(s span, width int) *textLine {
	var ellipsis string
	s.text, ellipsis = text.CutToWidth(s.text, width)
	return l.add(s).addText(ellipsis)
}

func (l *textLine) addNumber(n int) *textLine {
	if n < 0 {
		l.addText("-")
	}
	if n = abs(n); n >= 10 {
		l.addNumber(n / 10)
	}
	return l.addText(formatDigit(n % 10))
}

// addSeconds appends duration in whole seconds, rounded up.
func (l *textLine) addSeconds(duration sim.Frame) *textLine {
	return l.addNumber(int((duration + framesPerSecond - 1) / framesPerSecond))
}

// addClock appends duration as m:ss, or as h:mm:ss from one hour on.
func (l *textLine) addClock(duration sim.Frame) *textLine {
	seconds := int(duration / framesPerSecond)
	minutes := seconds / 60
	if minutes >= 60 {
		l.addNumber(minutes/60).addText(":", formatDigit(minutes%60/10), formatDigit(minutes%10))
	} else {
		l.addNumber(minutes)
	}
	return l.addText(":", formatDigit(seconds%60/10), formatDigit(seconds%10))
}

func (l *textLine) String() string {
	var b strings.Builder
	for _, s := range l.getSpans() {
		b.WriteString(s.text)
	}
	return b.String()
}

// formatDigit returns n, which is clamped to 9, as a string.
func formatDigit(n int) string { return "0123456789"[min(n, 9):][:1] }

// FormatDuration formats f as m:ss, or as h:mm:ss from one hour on.
func FormatDuration(f sim.Frame) string { return new(textLine).addClock(f).String() }
