package groovy

import (
	"slices"
	"strings"
)

var keywords = strings.Fields(`abstract assert boolean break byte case catch char class const continue def default do double else
	enum extends false final finally float for goto if implements import instanceof int interface long native new null package
	private protected public return short static strictfp super switch synchronized this threadsafe throw throws transient true try
	void volatile while`)

// IsKeyword reports a word that Groovy does not take as the name of a variable.
func IsKeyword(word string) bool { return slices.Contains(keywords, word) }
