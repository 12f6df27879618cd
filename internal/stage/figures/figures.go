// Package figures counts what the report of a load and the statistics of a graph have in common: vertices by label and by degree,
// edges by the labels of their ends, and the largest few of anything. All counts are exact, and take bounded memory.
//
// Labels are numbers here, and get their names last. A counter belongs to one worker, unless its comment says otherwise.
package figures
