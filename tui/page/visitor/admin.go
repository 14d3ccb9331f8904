package visitor

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/transport/server"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// adminConsole runs the same command lines as `ssh host COMMAND`, and shows the last output.
type adminConsole struct {
	*ui.Page
	welcome *welcomePage
	field   ui.TextField
	output  scroller
}

func (p *welcomePage) openAdminConsole() {
	c := &adminConsole{welcome: p}
	c.Page = p.Stack.NewPage(c.draw, c.handleKey)
	c.OnPaste, c.KeyMode = func(text string) { c.field.HandlePaste(text) }, ui.KeyModeLiteral
	c.Open()
	c.showOutput(server.AdminHelp)
}

func (c *adminConsole) showOutput(output string) {
	c.field, c.output = ui.NewTextField("", ui.MaxInputLength), scroller{}
	// A row of list or bans is wider than 80 columns, and ends with its key or reason.
	for _, line := range text.WrapLines(strings.TrimRight(output, "\n"), c.GetRegion().GetPageBody().GetWidth()) {
		c.output.lines = append(c.output.lines, formatLine(ui.Plain, "%s", line))
	}
}

func (c *adminConsole) handleKey(event *tcell.EventKey) {
	outputRegion, _ := c.GetRegion().GetPageBody().SplitRows(2)
	switch key := event.Key(); {
	case key == tcell.KeyEscape:
		c.Close()
	case key == tcell.KeyEnter:
		request := server.Request{Kind: server.RequestAdminCommand, Text: c.field.GetText()}
		c.welcome.callServer("The command failed", request, func(response server.Response) { c.showOutput(response.Text) })
	case !c.output.handleKey(key, outputRegion.GetHeight()):
		c.field.HandleKey(event)
	}
}

func (c *adminConsole) draw(r ui.Region) {
	outputRegion, inputRegion := r.DrawPageFrame("Admin", ui.NewHint("Enter", "run"), ui.NewHint("↑↓", "scroll"), ui.BackHint).SplitRows(2)
	c.output.draw(outputRegion)
	c.field.Draw(inputRegion.SkipRows(1))
}
