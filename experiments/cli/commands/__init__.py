"""One module per command, each with a `main(arguments)`. They import nothing heavy until they run."""
