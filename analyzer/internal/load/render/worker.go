package render

import (
	"encoding/gob"

	"github.com/klint-dev/klint/analyzer/internal/load/render/child"
)

// worker is a child that takes jobs.
type worker struct {
	*child.Process
	encoder *gob.Encoder
	decoder *gob.Decoder
}

func newWorker(process *child.Process) *worker {
	return &worker{process, gob.NewEncoder(process.Input), gob.NewDecoder(process.Output)}
}

func startWorker() (*worker, error) {
	process, err := child.Start(child.ForAny)
	if err != nil {
		return nil, err
	}
	return newWorker(process), nil
}

func (w *worker) run(next request) (result Result, err error) {
	if err := w.encoder.Encode(next); err != nil {
		return result, err
	}
	err = w.decoder.Decode(&result)
	return result, err
}
