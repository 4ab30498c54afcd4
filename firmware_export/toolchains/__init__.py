"""The cores and boards that we build for, and the compilers and emulators of each."""
