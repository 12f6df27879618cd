//go:build servers && !long

package acceptance

// long is true under the build tag of that name, which makes some tests do much more.
const long = false
