// Package loader runs jgload's verbs: [Load], [Restore], [Infer], [Sync], [Verify], [Export], [Undo] and [Abandon].
//
// All input is read and checked before the first write. Every cell, id and timestamp then follows from the input and
// from the job's entry in the graph's ledger, so running the same job again writes what the graph lacks of it, and no more.
//
// # Errors
//
// A verb's error is one of three kinds:
//
//   - The input is bad, and no data was written: a [*parsers.Error], which has the file and the line.
//   - The verb cannot run as asked, and no data was written. [IsRefusal] tells these, of which most are a [*Refusal].
//   - It failed, and the same call resumes it.
//
// [errors.Is] finds the causes that a program can act on, such as [ErrUnfinishedJob] and [ErrNoServer].
package loader
