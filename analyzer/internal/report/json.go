package report

import (
	"bytes"
	"encoding/json"
	"io"
)

func writeJSON(out io.Writer, report *Report, _ Options) error { return JSON(out, report) }

// JSON writes indented JSON in which no text of the input can form a command to a CI runner.
func JSON[T any](out io.Writer, content T) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		return err
	}
	_, err := out.Write(bytes.ReplaceAll(encoded.Bytes(), []byte("##["), []byte(`##\u005b`)))
	return err
}
