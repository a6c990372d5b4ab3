"""The little that the network and the battle share: compiling, random numbers and the error type."""
